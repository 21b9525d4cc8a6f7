//! A damaged file may hold a component that contains itself.
#![allow(clippy::unwrap_used)]

use toolyard_fig::{Document, Fonts, Kind, record};
use toolyard_fig_code::Page;
use toolyard_fig_render::{Drawing, Images, View};

#[test]
fn a_component_that_contains_itself_is_an_error() {
    for copies in [1, 3] {
        let (mut document, fonts, images) = (Document::blank(), Fonts::default(), Images::default());
        let mut scene = document.scene(&fonts);
        let page = scene.pages().unwrap()[0];
        let [outer, inner] = [(); 2].map(|()| scene.create(Kind::Component, page, None).unwrap());
        let instances: Vec<_> = (0..copies).map(|_| scene.instantiate(inner, outer).unwrap()).collect();
        for instance in instances {
            scene.set(instance, "symbolData", record! {"symbolID": &scene.get(outer)["guid"]}).unwrap();
        }
        let errors = [
            Drawing::new(&scene, &[page], &images, View::default()).err(),
            Page::new(&scene, outer, &images).err(),
        ];
        assert!(errors.iter().all(|error| error.as_ref().unwrap().to_string().contains("contains itself")));
    }
}
