//! What only Figma makes in a document: swapped instances, component properties, and effects that are not drawn.
#![allow(clippy::unwrap_used)]

use toolyard_fig::{Color, Document, Fonts, Guid, Kind, Node, Scene, record, solid};
use toolyard_fig_render::{Drawing, Format, Images, View};

const RED: Color = [1.0, 0.0, 0.0, 1.0];
const BLUE: Color = [0.0, 0.0, 1.0, 1.0];

fn centre(scene: &Scene<'_>, node: Node) -> Color {
    let png = Drawing::new(scene, &[node], &Images::default(), View::default())
        .unwrap()
        .raster(1.0, 100)
        .encode(Format::Png);
    image::load_from_memory(&png.unwrap()).unwrap().into_rgba32f().get_pixel(50, 50).0
}

#[test]
fn swaps_and_component_properties_are_drawn() {
    let (mut document, fonts) = (Document::blank(), Fonts::default());
    let mut scene = document.scene(&fonts);
    let page = scene.pages().unwrap()[0];
    let [red, blue, holder] = [(); 3].map(|()| scene.create(Kind::Component, page, None).unwrap());
    for (icon, color) in [(red, RED), (blue, BLUE)] {
        let shape = scene.create(Kind::Ellipse, icon, None).unwrap();
        scene.set(shape, "fillPaints", vec![solid(color)]).unwrap();
    }
    let (slot, shown, icon) = (scene.instantiate(red, holder).unwrap(), Guid(9, 1), Guid(9, 2));
    let uses = [(shown, "VISIBLE"), (icon, "OVERRIDDEN_SYMBOL_ID")]
        .map(|(id, field)| record! {"defID": id, "componentPropNodeField": field});
    scene.set(slot, "componentPropRefs", uses.to_vec()).unwrap();
    let [blue, slot] = [blue, slot].map(|node| scene.get(node)["guid"].clone());

    let swap = record! {"guidPath": record! {"guids": vec![slot]}, "overriddenSymbolID": &blue};
    let assigned = |id, value| vec![record! {"defID": id, "value": value}];
    for (overrides, assignments, expected) in [
        (vec![], vec![], RED),
        (vec![swap], vec![], BLUE),
        (vec![], assigned(icon, record! {"guidValue": &blue}), BLUE),
        (vec![], assigned(shown, record! {"boolValue": false}), [0.0; 4]),
    ] {
        let instance = scene.instantiate(holder, page).unwrap();
        let data = scene.get(instance)["symbolData"].record().with("symbolOverrides", overrides);
        scene
            .set_all(instance, &record! {"symbolData": data, "componentPropAssignments": assignments})
            .unwrap();
        assert_eq!(centre(&scene, instance), expected);
    }
}

#[test]
fn an_effect_that_is_not_drawn_is_named_and_the_rest_is_drawn() {
    let (mut document, fonts, images) = (Document::blank(), Fonts::default(), Images::default());
    let mut scene = document.scene(&fonts);
    let shape = scene.create(Kind::Rectangle, scene.pages().unwrap()[0], None).unwrap();
    scene
        .set_all(shape, &record! {"fillPaints": vec![solid(RED)], "effects": vec![record! {"type": "NOISE"}]})
        .unwrap();
    let problems = Drawing::new(&scene, &[shape], &images, View::default()).unwrap().problems();
    assert_eq!(problems, [("a NOISE effect is not drawn".into(), vec![shape])].into());
    assert_eq!(centre(&scene, shape), RED);
}
