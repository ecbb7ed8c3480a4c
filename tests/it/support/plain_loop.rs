//! The plain loop that the tests of conditions compare with.

/// For each entity in reference order, the tags of those that a plain loop finds. `self` can only
/// be written in a method, hence the trait.
macro_rules! passing_tags {
    ($world:expr, $entity:ty, |$me:ident, $u:ident| [$($outside:tt)*] { $($inside:tt)* } $(=> $condition:expr)?) => {{
        trait Model: Sized {
            fn passing(self, all: &[Self]) -> Vec<u32>;
        }
        impl Model for sgl::Ref<'_, $entity> {
            fn passing($me, all: &[Self]) -> Vec<u32> {
                $($outside)*
                let mut tags = Vec::new();
                for &$u in all {
                    $($inside)*
                    $(if $condition)? {
                        tags.push($u.tag);
                    }
                }
                tags
            }
        }
        let all = crate::support::by_id::<$entity>($world);
        all.iter().map(|asker| asker.passing(&all)).collect::<Vec<_>>()
    }};
}
pub(crate) use passing_tags;
