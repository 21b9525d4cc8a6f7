//! Stored outlines follow edits.

use std::f64::consts::PI;

use kurbo::Shape;
use toolyard_fig::{Document, Fonts, Kind, Node, Scene};

fn area(scene: &mut Scene<'_>, node: Node) -> f64 {
    scene.settle().unwrap();
    scene.stored_outlines(node, "fillGeometry").iter().map(Shape::area).sum::<f64>().abs()
}

#[test]
fn a_shape_follows_its_size_and_its_radius_and_a_boolean_its_parts() {
    let (mut document, fonts) = (Document::blank(), Fonts::default());
    let mut scene = document.scene(&fonts);
    let page = scene.pages().unwrap()[0];
    let [card, hole] = [Kind::Rectangle, Kind::Ellipse].map(|kind| scene.create(kind, page, None).unwrap());
    scene.resize(card, Some(200.0), None).unwrap();
    assert_eq!(area(&mut scene, card), 20_000.0);
    scene.set_radii(card, [0.0, 20.0, 20.0, 0.0]).unwrap();
    let rounded = 20_000.0 - 800.0 + 200.0 * PI;
    assert!((area(&mut scene, card) - rounded).abs() < 1.0);

    scene.move_to(hole, Some(-50.0), None).unwrap();
    let cut = scene.combine("SUBTRACT", &[card, hole]).unwrap();
    assert!((area(&mut scene, cut) - (rounded - 1250.0 * PI)).abs() < 5.0);
    scene.move_to(hole, Some(50.0), Some(-50.0)).unwrap();
    scene.resize(hole, Some(50.0), None).unwrap();
    assert!((area(&mut scene, cut) - (rounded - 625.0 * PI)).abs() < 5.0);
    let flat = scene.flatten(&[cut]).unwrap();
    scene.resize(flat, Some(400.0), None).unwrap();
    assert!((area(&mut scene, flat) - 2.0 * (rounded - 625.0 * PI)).abs() < 10.0);
}
