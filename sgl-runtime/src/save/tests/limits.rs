//! Bytes made to exhaust the stack, the memory or the clock.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::{decode, encode};
use crate::save::fault::Fault;
use crate::save::shape::{Code, Kind, MAX_DEPTH};
use crate::save::wire::{Reader, put_varint};

#[track_caller]
fn is_malformed(bytes: &[u8]) {
    assert!(matches!(decode::<IgnoredAny>(bytes), Err(Fault::Malformed)));
}

#[test]
fn whatever_is_shallow_enough_to_save_loads() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Tree {
        Leaf,
        Newtype(Box<Tree>),
        Tuple(u8, Option<Box<Tree>>),
        Struct { children: Vec<Tree> },
    }
    type Grow = fn(Tree) -> Tree;
    let growths: [(u32, Grow); 3] = [
        (1, |tree| Tree::Newtype(tree.into())),
        (3, |tree| Tree::Tuple(0, Some(tree.into()))),
        (3, |tree| Tree::Struct {
            children: vec![tree],
        }),
    ];
    for (levels, grow) in growths {
        let deepest = (0..MAX_DEPTH / levels).fold(Tree::Leaf, |tree, _| grow(tree));
        let bytes = encode(&deepest).unwrap();
        assert_eq!(decode::<Tree>(&bytes).unwrap(), deepest);
        assert!(decode::<IgnoredAny>(&bytes).is_ok());
        let error = encode(&grow(deepest)).unwrap_err().to_string();
        assert!(error.contains("nested more than 256"), "{error}");
    }
}

#[test]
fn endless_nesting_is_refused() {
    let mut options = vec![Code::OPTION.0 as u8; 1_000_000];
    options[0] = 0;
    is_malformed(&options);
    // One shape, whose only member is itself.
    is_malformed(&[1, Kind::Newtype as u8, 0, 1, 0, 32, 32]);
}

#[test]
fn every_element_of_a_list_costs_a_byte() {
    let one_empty_tuple = [1, Kind::Tuple as u8, 0, 0];
    for element in [Code::UNIT.0 as u8, 32] {
        let mut bytes = [&one_empty_tuple[..], &[Code::LIST.0 as u8]].concat();
        put_varint(&mut bytes, u64::MAX);
        bytes.extend([element, 0]);
        is_malformed(&bytes);
    }
}

#[test]
fn a_name_that_could_not_be_loaded_is_not_saved() {
    struct Named(usize);
    impl Serialize for Named {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            static NAME: [u8; 256] = [b'a'; 256];
            serializer.serialize_newtype_struct(str::from_utf8(&NAME[..self.0]).unwrap(), &0)
        }
    }
    assert!(decode::<IgnoredAny>(&encode(&Named(255)).unwrap()).is_ok());
    let error = encode(&Named(256)).unwrap_err().to_string();
    assert!(error.contains("longer than 255 bytes"), "{error}");
}

#[test]
fn an_integer_that_does_not_fit_is_refused() {
    let read = |last| Reader::new(&[[0xff; 9].as_slice(), &[last, 0]].concat()).varint::<u64>();
    assert_eq!(read(1).unwrap(), u64::MAX);
    assert!(read(2).is_err() && read(0x81).is_err());
    is_malformed(&[0, Code::U16.0 as u8, 0x80, 0x80, 0x04]);
}
