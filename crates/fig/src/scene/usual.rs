//! What a new node has, as in Figma.

use kurbo::{Affine, Size};

use crate::{Kind, Record, record, solid};

pub(crate) fn usual(kind: Kind) -> Record {
    let mut node = record! {"phase": "CREATED", "type": kind.stored()};
    if kind.is_layer() {
        node.overlay(&record! {
            "visible": true, "opacity": 1.0, "size": Size::new(100.0, 100.0), "transform": Affine::IDENTITY,
            "strokeWeight": 1.0, "strokeAlign": "INSIDE", "strokeJoin": "MITER",
        });
    }
    let paint = |level: f32| vec![solid([level, level, level, 1.0])];
    let grey = paint(217.0 / 255.0);
    node.overlay(&match kind {
        Kind::Page => record! {
            "name": "Page", "visible": true, "opacity": 1.0, "transform": Affine::IDENTITY,
            "backgroundEnabled": true, "backgroundOpacity": 1.0, "backgroundColor": [0.96, 0.96, 0.96, 1.0],
        },
        Kind::Frame => record! {"name": "Frame", "fillPaints": paint(1.0), "frameMaskDisabled": false},
        Kind::Section => record! {"name": "Section", "fillPaints": paint(1.0), "frameMaskDisabled": true},
        Kind::Component => record! {"name": "Component", "frameMaskDisabled": true},
        Kind::ComponentSet => record! {"name": "Component", "isStateGroup": true, "frameMaskDisabled": true},
        Kind::Group => record! {"name": "Group", "resizeToFit": true, "frameMaskDisabled": false},
        Kind::Boolean => record! {"name": "Union", "booleanOperation": "UNION"},
        Kind::Rectangle => record! {"name": "Rectangle", "fillPaints": grey},
        Kind::Ellipse => record! {"name": "Ellipse", "fillPaints": grey},
        Kind::Polygon => record! {"name": "Polygon", "fillPaints": grey, "count": 3u32},
        Kind::Star => record! {"name": "Star", "fillPaints": grey, "count": 5u32, "starInnerScale": 0.382},
        Kind::Line => record! {"name": "Line", "strokePaints": paint(0.0), "strokeAlign": "CENTER", "size": Size::new(100.0, 0.0)},
        Kind::Vector => record! {"name": "Vector", "strokeAlign": "CENTER"},
        Kind::Slice => record! {"name": "Slice"},
        Kind::Text => record! {
            "name": "Text", "autoRename": true, "fillPaints": paint(0.0), "strokeAlign": "OUTSIDE",
            "fontName": record! {"family": "Inter", "style": "Regular", "postscript": ""}, "fontSize": 14.0,
            "lineHeight": record! {"value": 100.0, "units": "PERCENT"}, "letterSpacing": record! {"value": 0.0, "units": "PERCENT"},
            "textAlignVertical": "TOP", "textAutoResize": "WIDTH_AND_HEIGHT", "textData": record! {"characters": ""},
        },
        _ => Record::default(),
    });
    node
}
