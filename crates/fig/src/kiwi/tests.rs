use bytes::Bytes;
use proptest::prelude::*;

use super::*;
use crate::record;

fn schema() -> Schema {
    Schema::parse("enum E { A = 0; B = 7; } struct S { float x; E e; } message M { int i = 1; uint64 u = 2; string t = 3; S[] s = 4; M m = 9; }").unwrap()
}

fn encoded(record: &Record) -> Bytes {
    let mut out = Vec::new();
    encode(&mut out, &mut schema(), 2, record).unwrap();
    out.into()
}

fn decoded(bytes: &Bytes) -> crate::Result<Record> {
    Reader::new(bytes).record(&schema(), 2, &Projection::default())
}

#[test]
fn floats_have_their_exponent_first() {
    let bytes = |x: f32| encoded(&record! {"s": vec![record! {"x": x, "e": "B"}]});
    assert_eq!(bytes(1.0), [4, 1, 0x7f, 0, 0, 0, 7, 0][..]);
    assert_eq!(bytes(-2.5), [4, 1, 0x80, 1, 0, 0x40, 7, 0][..]);
    assert_eq!(bytes(0.0), [4, 1, 0, 7, 0][..]);
}

#[test]
fn our_schema_survives_its_binary_form() {
    let bytes = Schema::own().encode();
    assert_eq!(Schema::decode(&bytes.clone().into()).unwrap().encode(), bytes);
}

#[test]
fn endless_nesting_is_refused() {
    assert!(decoded(&vec![9; 100_000].into()).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn values_come_back_and_no_part_of_them_does(i: i32, u: u64, t in "[^\0]{0,12}", x in prop::num::f32::NORMAL) {
        let record = record! {"i": i, "u": Value::Uint(u), "m": record! {"t": t}, "s": vec![record! {"x": x, "e": "A"}]};
        let bytes = encoded(&record);
        prop_assert_eq!(decoded(&bytes).unwrap(), record);
        prop_assert!((0..bytes.len()).all(|end| decoded(&bytes.slice(..end)).is_err()));
    }
}
