//! Whatever serde can describe comes back as it was.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fmt::Debug;
use std::net::Ipv4Addr;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{encode, reload};

#[track_caller]
fn comes_back<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T) {
    assert_eq!(reload::<T>(&value).unwrap(), value);
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Order {
    Idle,
    Wait(u16),
    Move(f32, f32),
    Queue { orders: Vec<Order>, repeat: bool },
    Empty {},
}

fn orders() -> Vec<Order> {
    let orders = vec![Order::Idle, Order::Move(1.0, -2.0), Order::Empty {}];
    let repeat = true;
    vec![
        Order::Wait(300),
        Order::Queue { orders, repeat },
        Order::Idle,
    ]
}

#[test]
fn integers_at_every_power_of_two() {
    macro_rules! check {
        ($($type:ty)*) => {$(
            for bit in 0..<$type>::BITS {
                let power: $type = 1 << bit;
                comes_back([power, power.wrapping_sub(1), power.wrapping_neg(), !power]);
            }
        )*};
    }
    check!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
}

#[test]
fn the_standard_types() {
    comes_back((true, false, '\0', char::MAX, String::new(), "é".repeat(200)));
    comes_back(((), [0_u8; 0], vec![(); 300], ((((7_u8,),),),)));
    comes_back([None, Some(None), Some(Some(()))]);
    comes_back((
        Duration::MAX,
        Ipv4Addr::LOCALHOST,
        2..5,
        CString::from(c"bytes"),
    ));
    comes_back([Ok(1_u8), Err("no".to_owned())]);
    comes_back(BTreeMap::from([((1, 2), vec![3.0]), ((4, 5), vec![])]));
}

#[test]
fn structs_and_enums_of_every_form() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Marker;
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct NoFields {}
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Wrapper(NoFields);
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Pair(Marker, Wrapper);

    comes_back(Pair(Marker, Wrapper(NoFields {})));
    comes_back(orders());
}

#[test]
fn a_list_whose_elements_differ_in_shape() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Digit {
        Flag(bool),
        Text(String),
    }

    // 256 shapes, so that codes take two bytes, in runs that are short and long.
    let digit = |bit| match bit {
        0 => Digit::Flag(true),
        _ => Digit::Text("one".into()),
    };
    let digits = |n: usize| [0, 1, 2, 3, 4, 5, 6, 7].map(|place| digit(n >> place & 1));
    comes_back(Vec::from_iter(
        (0..256).flat_map(|n| (0..n % 150).map(move |_| digits(n))),
    ));
    comes_back(Vec::from_iter((0..256).map(|n| Some(digits(n)))));
}

#[test]
fn attributes_that_need_a_format_that_describes_itself() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Meters(f32);
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Internal {
        Bare,
        Full { orders: Vec<Order>, reach: Meters },
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind", content = "data")]
    enum Adjacent {
        Bare,
        Full(u8, Option<char>),
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Inner {
        internal: Vec<Internal>,
        adjacent: Vec<Adjacent>,
        address: Ipv4Addr,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Outer {
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<String>,
        #[serde(flatten)]
        inner: Inner,
    }

    comes_back([None, Some("note".into())].map(|note| {
        let (orders, reach) = (orders(), Meters(0.5));
        let inner = Inner {
            internal: vec![Internal::Bare, Internal::Full { orders, reach }],
            adjacent: vec![Adjacent::Bare, Adjacent::Full(1, Some('x'))],
            address: Ipv4Addr::BROADCAST,
        };
        Outer { note, inner }
    }));
}

#[test]
fn names_and_types_are_written_once() {
    #[derive(Clone, Serialize)]
    struct Boid {
        a_rather_long_name_for_a_position: glam::Vec2,
        flock: u8,
    }

    let boid = Boid {
        a_rather_long_name_for_a_position: glam::Vec2::ONE,
        flock: 200,
    };
    let size = |count| encode(&vec![boid.clone(); count]).unwrap().len();
    assert_eq!(size(2_000) - size(1_000), 9_000);
}
