//! The children of each node, in source order.

use super::{Block, Expr, Let, Pattern, Source, Stmt, Target};

/// Defines a method that lists a node's subexpressions, by shared or by mutable reference.
macro_rules! children {
    ($children:ident, $iter:ident $(, $mut:tt)?) => {
        impl Stmt {
            pub fn $children(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    Self::Let(binding) => {
                        let value = binding.value.$iter().map(|(_, value)| value);
                        value.chain(binding.otherwise.$iter().map(|(_, block)| block)).collect()
                    }
                    Self::Item(_) => Vec::new(),
                    Self::Expr(expr, _) => vec![expr],
                }
            }
        }

        impl Block {
            pub fn $children(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                self.stmts.$iter().flat_map(Stmt::$children).collect()
            }
        }

        impl Expr {
            /// A macro's arguments are left out, as they are printed as written.
            pub fn $children(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                let mut all: Vec<&$($mut)? Expr> = Vec::new();
                match self {
                    Self::Name(_) | Self::Literal(_) | Self::Continue(_) => {}
                    Self::Macro(_) | Self::Verbatim(_) => {}
                    Self::Field(it) => all.push(&$($mut)? it.base),
                    Self::MethodCall(it) => {
                        all.push(&$($mut)? it.receiver);
                        all.extend(it.args.$iter());
                    }
                    Self::Call(it) => {
                        all.push(&$($mut)? it.callee);
                        all.extend(it.args.$iter());
                    }
                    Self::Unary(_, inner) | Self::Attributed(_, inner) | Self::Coerced(_, inner) => {
                        all.push(inner);
                    }
                    Self::Binary(it) => all.extend([&$($mut)? it.left, &$($mut)? it.right]),
                    Self::Assign(it) => all.extend([&$($mut)? it.place, &$($mut)? it.value]),
                    Self::Cast(it) => all.push(&$($mut)? it.value),
                    Self::Reference(it) => all.push(&$($mut)? it.value),
                    Self::Group(it) => all.push(&$($mut)? it.inner),
                    Self::Tuple(_, items) => all.extend(items.$iter()),
                    Self::Block(block) => all = block.$children(),
                    Self::If(it) => {
                        all.push(&$($mut)? it.condition);
                        all.extend(it.then.$children());
                        all.extend(it.otherwise.$iter().map(|(_, otherwise)| otherwise));
                    }
                    Self::Test(it) => all.push(&$($mut)? it.value),
                    Self::Match(it) => {
                        all.push(&$($mut)? it.value);
                        for arm in it.arms.$iter() {
                            all.extend(arm.guard.$iter().map(|(_, guard)| guard));
                            all.push(&$($mut)? arm.body);
                        }
                    }
                    Self::Matches(it) => {
                        all.push(&$($mut)? it.value);
                        all.extend(it.guard.$iter().map(|(_, guard)| guard));
                    }
                    Self::Closure(it) => all.push(&$($mut)? it.body),
                    Self::Send(it) => {
                        match &$($mut)? it.target {
                            Target::Effect { entity, .. } | Target::Invalid(entity) => all.push(entity),
                            Target::Accumulator(_) => {}
                        }
                        all.push(&$($mut)? it.value);
                        all.extend(it.key.$iter().map(|key| &$($mut)? key.expr));
                    }
                    Self::Do(it) => all.push(&$($mut)? it.call),
                    Self::Loop(it) => {
                        all.extend(it.counts.$iter().flatten());
                        if let Source::Collection(source) = &$($mut)? it.source {
                            all.push(source);
                        }
                        all.extend(it.body.$children());
                        all.extend(it.second.$iter().flat_map(Block::$children));
                    }
                    Self::Other(it) => all.extend(it.parts.$iter()),
                    Self::Broken(it) => all.extend(it.parts.$iter()),
                }
                all
            }
        }
    };
}

children!(children, iter);
children!(children_mut, iter_mut, mut);

impl Block {
    /// Visits every expression in it, as [`Expr::for_each`] does.
    pub fn for_each<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        for child in self.children() {
            child.for_each(visit);
        }
    }

    /// How many sends are written in it.
    pub fn sends(&self) -> usize {
        let mut count = 0;
        self.for_each(&mut |expr| count += usize::from(matches!(expr, Expr::Send(_))));
        count
    }

    /// The patterns of its own `let`s.
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.lets().map(|binding| &binding.pattern)
    }

    pub fn lets(&self) -> impl Iterator<Item = &Let> {
        self.stmts.iter().filter_map(|stmt| match stmt {
            Stmt::Let(binding) => Some(&**binding),
            _ => None,
        })
    }

    /// Its value, if it has nothing else.
    pub fn only_value(&self) -> Option<&Expr> {
        match &self.stmts[..] {
            [Stmt::Expr(value, None)] => Some(value),
            _ => None,
        }
    }
}

impl Expr {
    /// Visits this expression and then all those inside it, with what its macros may read.
    pub fn for_each<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        let children = match self {
            Self::Macro(call) => call.reads.iter().collect(),
            _ => self.children(),
        };
        for child in children {
            child.for_each(visit);
        }
    }

    /// Whether this expression or one inside it passes `test`.
    pub fn contains(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut is_found = false;
        self.for_each(&mut |expr| is_found = is_found || test(expr));
        is_found
    }

    /// The blocks directly inside it.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::Block(block) => vec![block],
            Self::If(branch) => vec![&branch.then],
            Self::Loop(inner) => [&inner.body].into_iter().chain(&inner.second).collect(),
            _ => Vec::new(),
        }
    }

    /// The patterns that it has itself, or in the `let`s of its own blocks.
    pub fn patterns(&self) -> Vec<&Pattern> {
        let mut patterns: Vec<&Pattern> = match self {
            Self::Test(test) => vec![&test.pattern],
            Self::Match(choice) => choice.arms.iter().map(|arm| &arm.pattern).collect(),
            Self::Matches(test) => vec![&test.pattern],
            Self::Closure(closure) => closure.params.iter().collect(),
            Self::Loop(inner) => vec![&inner.pattern],
            _ => Vec::new(),
        };
        patterns.extend(self.blocks().into_iter().flat_map(Block::patterns));
        patterns
    }
}
