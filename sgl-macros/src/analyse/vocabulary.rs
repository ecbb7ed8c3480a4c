//! The names of the arithmetic that the runtime may understand. They only decide what is worth
//! handing to it: a name means nothing until the runtime has seen the types.

use crate::tree::{Call, Expr, Meaning, MethodCall};

/// Methods of numbers, vectors and tori that give one of those, or a mask.
const METHODS: &str = "abs abs_diff as_dvec2 as_dvec3 as_ivec2 as_ivec3 as_uvec2 as_uvec3 as_vec2 \
    as_vec3 ceil chebyshev_distance clamp cmpeq cmpge cmpgt cmple cmplt cross distance \
    distance_squared div_euclid dot element_sum floor hypot length length_squared lerp \
    manhattan_distance max max_element min min_element mul_add normalize_and_length offset perp perp_dot pow powf powi \
    recip rem_euclid rotate round saturating_add saturating_mul saturating_sub signum sqrt trunc truncate \
    unsigned_abs unwrap_or wrapping_abs wrapping_add wrapping_sub";
/// Those that give a `bool`.
const TESTS: &str = "abs_diff_eq all any";
/// The last segments of paths.
const FUNCTIONS: &str = "abs abs_diff distance distance_squared dot dvec2 dvec3 from hypot ivec2 \
    ivec3 length max min new splat sqrt vec2 vec3";
/// Methods that call the platform's maths library, one number at a time.
const COSTLY: &str = "acos angle_between angle_to asin atan atan2 cbrt cos cosh exp exp2 ln log \
    log10 log2 powf sin sin_cos sinh tan tanh to_angle";

fn is_in(list: &str, name: &syn::Ident) -> bool {
    list.split(' ').any(|known| name == known)
}

pub fn is_arithmetic(call: &MethodCall) -> bool {
    call.turbofish.is_none() && (is_in(METHODS, &call.method) || is_test(call))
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

/// Whether `expr` has a call that would keep the code around it out of SIMD lanes.
pub fn is_costly(expr: &Expr) -> bool {
    expr.contains(|part| match part {
        Expr::MethodCall(call) => is_in(COSTLY, &call.method),
        Expr::Call(call) => call.inlined.as_ref().is_some_and(is_costly),
        _ => false,
    })
}
