//! The names of the arithmetic that the runtime may understand. They only decide what is worth
//! handing to it: a name means nothing until the runtime has seen the types.

use syn::{BinOp, Lit};

use crate::tree::{Call, Expr, Meaning, MethodCall};

/// Methods of numbers, vectors and tori that give one of those, or a mask.
const METHODS: &str = "abs abs_diff as_dvec2 as_dvec3 as_ivec2 as_ivec3 as_uvec2 as_uvec3 as_vec2 \
    as_vec3 ceil chebyshev_distance clamp cmpeq cmpge cmpgt cmple cmplt cross distance \
    distance_squared div_euclid dot element_sum extend floor hypot length length_squared lerp \
    manhattan_distance max max_element min min_element mul_add normalize_and_length offset perp perp_dot pow powf powi \
    recip rem_euclid rotate round saturating_add saturating_mul saturating_sub signum sqrt trunc truncate \
    unsigned_abs unwrap_or wrapping_abs with_x with_y with_z wrapping_add wrapping_sub";
/// Those that glam has in a trait. The runtime's `NoSwizzles` has the same.
const SWIZZLES: &str = "xy xz yx yz zx zy";
/// Those that give a `bool`.
const TESTS: &str = "abs_diff_eq all any";
/// The last segments of paths.
const FUNCTIONS: &str = "abs abs_diff distance distance_squared dot dvec2 dvec3 from hypot ivec2 \
    ivec3 length max min new splat sqrt vec2 vec3";
/// Methods that call the platform's maths library, one number at a time.
const COSTLY: &str = "acos angle_between angle_to asin atan atan2 cbrt cos cosh exp exp2 ln log \
    log10 log2 powf sin sin_cos sinh tan tanh to_angle";

/// Quick methods of vectors that an index makes nothing of.
const UNFOLLOWED: &str = "clamp_length clamp_length_max clamp_length_min length_recip \
    normalize normalize_or normalize_or_zero";
const COPIED: &str = "bool f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize DVec2 DVec3 IVec2 \
    IVec3 Id Ref Vec2 Vec3 Vec3A";
/// Standard methods that are generic in their result.
const OPEN: &str = "as_ref borrow collect into parse product sum try_into";
/// Arithmetic that has no vector instruction.
const UNVECTORISED: &str = "div_euclid hypot mul_add pow powf rem_euclid";

fn is_in(list: &str, name: &syn::Ident) -> bool {
    list.split(' ').any(|known| name == known)
}

pub fn is_arithmetic(call: &MethodCall) -> bool {
    call.turbofish.is_none() && (is_in(METHODS, &call.method) || is_test(call) || is_swizzle(call))
}

pub fn is_swizzle(call: &MethodCall) -> bool {
    call.args.is_empty() && is_in(SWIZZLES, &call.method)
}

/// Whether it is arithmetic of any kind, also what no index can follow.
pub fn gives_numbers(call: &MethodCall) -> bool {
    is_arithmetic(call) || is_in(UNFOLLOWED, &call.method)
}

/// Whether `ty` is spelt as a number, a vector, an id or a reference.
pub fn is_copied_type(ty: &syn::Type) -> bool {
    match ty {
        syn::Type::Path(it) => it
            .path
            .segments
            .last()
            .is_some_and(|it| is_in(COPIED, &it.ident)),
        other => matches!(other, syn::Type::Reference(_)),
    }
}

pub fn is_test(call: &MethodCall) -> bool {
    is_in(TESTS, &call.method)
}

pub fn is_arithmetic_function(call: &Call) -> bool {
    last_segment(&call.callee).is_some_and(|name| is_in(FUNCTIONS, name))
}

/// Whether `expr` is the bare name of a variant of `Option`. A longer path may be any enum's.
pub fn is_variant(expr: &Expr, variant: &str) -> bool {
    expr.as_name().is_some() && last_segment(expr).is_some_and(|name| name == variant)
}

/// The last segment of `expr`, if that is a path to an item.
fn last_segment(expr: &Expr) -> Option<&syn::Ident> {
    match expr.peel() {
        Expr::Name(name) if matches!(name.meaning, Meaning::Item) && !name.follows_macro => {
            Some(&name.ident)
        }
        Expr::Other(other) => match &other.syntax {
            syn::Expr::Path(path) => path.path.segments.last().map(|last| &last.ident),
            _ => None,
        },
        _ => None,
    }
}

/// Whether it calls a name with a capital, as variants and tuple structs have.
pub fn is_constructor(call: &Call) -> bool {
    last_segment(&call.callee).is_some_and(|it| it.to_string().starts_with(char::is_uppercase))
}

/// Whether it is a path such as `Team::Red`. Constants are in capitals.
pub fn is_unit_variant(expr: &Expr) -> bool {
    last_segment(expr)
        .map(syn::Ident::to_string)
        .is_some_and(|name| {
            name.starts_with(char::is_uppercase)
                && name.contains(char::is_lowercase)
                && name != "None"
        })
}

/// Whether it is a standard call whose type is up to what takes its result.
pub fn has_open_result(expr: &Expr) -> bool {
    matches!(expr, Expr::MethodCall(call) if call.turbofish.is_none() && is_in(OPEN, &call.method))
}

/// Whether the outermost operation of `expr` keeps the code around it out of SIMD lanes.
pub fn is_costly(expr: &Expr) -> bool {
    matches!(expr, Expr::MethodCall(call) if is_in(COSTLY, &call.method))
}

pub fn unwraps(call: &MethodCall) -> bool {
    is_in("expect unwrap", &call.method)
}

/// Whether it is of the kinds that people guard with a condition: a lookup, an `unwrap`, or `x - 1` or `100 / x` on integers.
pub fn may_need_a_guard(expr: &Expr) -> bool {
    let is_integer = |it: &Expr| matches!(it.peel(), Expr::Literal(Lit::Int(_)));
    match expr {
        Expr::MethodCall(call) => unwraps(call),
        Expr::Binary(it) if matches!(it.op, BinOp::Sub(_)) => {
            is_integer(&it.left) || is_integer(&it.right)
        }
        Expr::Binary(it) if matches!(it.op, BinOp::Div(_) | BinOp::Rem(_)) => is_integer(&it.left),
        _ => expr.as_index().is_some(),
    }
}

/// Whether it is sure to call the maths library. The compiler works out some powers by itself.
pub fn is_library_call(expr: &Expr) -> bool {
    matches!(expr, Expr::MethodCall(it) if it.method == "hypot" || (is_costly(expr) && it.method != "powf"))
}

/// Whether it may, for all that the macro can tell.
pub fn may_stay_scalar(expr: &Expr) -> bool {
    let is_variable =
        |it: &Expr| (it.as_name()).is_some_and(|it| !matches!(it.meaning, Meaning::Item));
    match expr {
        Expr::MethodCall(call) => {
            let is_quick = is_arithmetic(call) && !is_in(UNVECTORISED, &call.method);
            !is_quick && expr.owner_of_id().is_none()
        }
        Expr::Call(call) => !is_arithmetic_function(call) && !is_constructor(call),
        Expr::Match(_) => true,
        _ => (expr.as_index()).is_some_and(|it| it.index.contains(is_variable)),
    }
}
