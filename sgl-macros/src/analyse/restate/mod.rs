//! Makes the copy of a loop that its analysis sees. It has the loop's `outer_lets` at the top of its body, and
//! an `if` for each test that is sent to `any` or `all`.

mod sent_tests;

use proc_macro2::TokenStream;

use super::{Analysis, Facts, Flow, Hoists, Role, Roles, screen};
use crate::tree::{Expr, Let, Loop, Name, Stmt, Variable};

/// That copy of `source`. `after` gives the statements that follow a repeated `let`. They have to use its variable, since
/// a kernel may read what that stands for in its place.
pub fn restated(source: &Loop, roles: &Roles, after: impl Fn(&Variable) -> TokenStream) -> Loop {
    let mut copy = with_outer_lets(source, roles, after);
    let has_any_or_all =
        (copy.accumulators.iter()).any(|it| it.combinator.decisive_value().is_some());
    // Lanes may be unable to test what is sent, and would then lose the conditions before it too.
    if !copy.demands_lanes() && has_any_or_all && !has_tests_for_lanes(&copy, roles) {
        sent_tests::make_conditions(&mut copy, roles);
    }
    copy
}

fn with_outer_lets(source: &Loop, roles: &Roles, after: impl Fn(&Variable) -> TokenStream) -> Loop {
    let repeating = |captures: Captures| {
        let mut copy = source.clone();
        copy.outer_lets.clear();
        for binding in &source.outer_lets {
            if captures.allow(binding, &copy, roles) {
                declare(binding, &mut copy);
            }
        }
        let statements = copy.outer_lets.iter().flat_map(|binding| {
            let uses = binding.pattern.variables.iter().map(|it| after(it));
            let uses = Stmt::Expr(Expr::Verbatim(uses.collect()), None);
            [Stmt::Let(Box::new(binding.clone())), uses]
        });
        copy.body.stmts.splice(..0, statements);
        let is_known =
            |it: &Variable| it.depth > source.depth || copy.outer_variables.contains(&it.id);
        (copy.body.children_mut().into_iter()).for_each(|it| close_calls(it, &is_known));
        copy
    };
    let safe = repeating(Captures::OnlyParameters);
    // A local may turn out not to fit a lane, which must not cost a loop the lanes that it has without that closure.
    if safe.outer_lets.len() == source.outer_lets.len() || has_tests_for_lanes(&safe, roles) {
        return safe;
    }
    repeating(Captures::Locals)
}

/// What a repeated closure may read, besides `self` and the other repeated `let`s.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Captures {
    OnlyParameters,
    Locals,
}

impl Captures {
    fn allow(self, binding: &Let, source: &Loop, roles: &Roles) -> bool {
        let role = |name: &Name| {
            let is_outside = name
                .variable()
                .is_some_and(|it| !source.outer_variables.contains(&it.id));
            roles.get(name).filter(|_| is_outside)
        };
        let can_read = |name: &Name| match role(name) {
            None | Some(Role::Parameter) => true,
            Some(Role::Closure) => false,
            Some(Role::Constant | Role::Varying) => self == Self::Locals,
        };
        // The closure borrows only that field, and another may have been moved. Threads would borrow it all.
        let is_shared_in_part = |expr: &Expr| {
            matches!(expr, Expr::Field(_)) && expr.root().and_then(role) == Some(Role::Constant)
        };
        let mut values = binding.value.iter().map(|(_, value)| value);
        values.all(|it| {
            Facts::of(it).free.into_iter().all(can_read) && !it.contains(is_shared_in_part)
        })
    }
}

fn declare(binding: &Let, source: &mut Loop) {
    let mut patterns = vec![&binding.pattern];
    if let Some((_, value)) = &binding.value {
        value.for_each(&mut |it| patterns.extend(it.patterns()));
    }
    let variables = patterns.into_iter().flat_map(|it| &it.variables);
    source.outer_variables.extend(variables.map(|it| it.id));
    source.outer_lets.push(binding.clone());
}

/// Takes their bodies from the calls of closures that the analysis does not see the `let`s of.
fn close_calls(expr: &mut Expr, is_known: &impl Fn(&Variable) -> bool) {
    if let Expr::Call(call) = expr {
        let callee = call.callee.as_name().and_then(Name::variable);
        call.inlined
            .take_if(|_| callee.is_some_and(|it| !is_known(it)));
        (call.inlined.iter_mut()).for_each(|body| close_calls(body, is_known));
    }
    (expr.children_mut().into_iter()).for_each(|it| close_calls(it, is_known));
}

fn has_tests_for_lanes(source: &Loop, roles: &Roles) -> bool {
    let facts = Facts::of_block(&source.body);
    let analysis = Analysis::of(Flow::of(source, &facts, roles), &facts);
    screen(&analysis, &Hoists::none(&analysis.flow)).is_some()
}
