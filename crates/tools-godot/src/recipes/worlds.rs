//! Ground to walk on, which the engine bakes or paints.

use serde_json::json;
use toolyard_godot::{Result, require};

use super::{Plan, only_if, parameters, resource};
use crate::Json;

parameters! {
    /// A baked rectangular floor, and a body with a navigation agent
    Navigation2d { size: Json, navigation_layers: u32, agent_radius: f64, walker: bool, walker_radius: f64, path_desired_distance: f64, target_desired_distance: f64, avoidance: bool }
}

impl Navigation2d {
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        let size = self.size.get_or_insert(json!({"x": 640, "y": 360}));
        let [x, y] = [("x", 0), ("y", 1)]
            .map(|(name, at)| size.get(name).or(size.get(at)).and_then(Json::as_f64).unwrap_or_default());
        require!(x > 0.0 && y > 0.0, InvalidInput, "`size` is {{x, y}}, each above 0");
        let polygon = resource("NavigationPolygon", json!({"agent_radius": self.agent_radius}));
        plan.node(
            "",
            "Floor",
            "NavigationRegion2D",
            json!({"navigation_layers": self.navigation_layers, "navigation_polygon": polygon}),
        );
        plan.call(
            "Floor",
            Some("navigation_polygon"),
            "add_outline",
            json!([[[[0, 0], [x, 0], [x, y], [0, y]]]]),
        );
        plan.call("Floor", None, "bake_navigation_polygon", json!([[]]));
        let mut agent = json!({"path_desired_distance": self.path_desired_distance, "target_desired_distance": self.target_desired_distance});
        let own = json!({"walker_radius": self.walker_radius, "avoidance": self.avoidance});
        if !*self.walker.get_or_insert(true) {
            return only_if(false, "`walker` is true", agent).and(only_if(false, "`walker` is true", own));
        }
        crate::context::merge(
            &mut agent,
            json!({"radius": self.walker_radius, "avoidance_enabled": self.avoidance, "navigation_layers": self.navigation_layers}),
        );
        plan.node("", "Walker", "CharacterBody2D", json!({}));
        plan.node("Walker", "Agent", "NavigationAgent2D", agent);
        Ok(())
    }
}

parameters! {
    /// A GridMap with one box item, and the `cells` that are painted with it
    GridMap3d { name: String, cell_size: Json, item_name: String, cells: Vec<Json> }
}

impl GridMap3d {
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        let (name, library) = (self.name.get_or_insert("GridMap".into()), Some("mesh_library"));
        plan.node(
            "",
            name,
            "GridMap",
            json!({"cell_size": self.cell_size, "mesh_library": resource("MeshLibrary", json!({}))}),
        );
        plan.call(name, library, "create_item", json!([[0]]));
        plan.call(name, library, "set_item_name", json!([[0, self.item_name.get_or_insert("Block".into())]]));
        plan.call(name, library, "set_item_mesh", json!([[0, resource("BoxMesh", json!({}))]]));
        if let Some(cells) = self.cells.as_ref().filter(|cells| !cells.is_empty()) {
            plan.call(
                name,
                None,
                "set_cell_item",
                cells.iter().map(|cell| json!([cell, 0])).collect::<Json>(),
            );
        }
        Ok(())
    }
}
