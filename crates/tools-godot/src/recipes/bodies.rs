//! Physics bodies.

use serde_json::json;
use toolyard_godot::Result;

use super::{Plan, choice, only_if, parameters, resource, title};
use crate::Json;

choice!(Body: Character, Rigid, Static, Area);
choice!(Flat: Capsule, Circle, Rectangle);
choice!(Solid: Box, Sphere, Capsule, Cylinder);

impl Body {
    /// Its class, without `2D` or `3D`.
    fn class(self) -> String {
        if self == Self::Area { "Area".into() } else { format!("{}Body", title(self)) }
    }

    fn name(self) -> String {
        if self == Self::Character { "Player".into() } else { self.class() }
    }
}

parameters! {
    /// A 2D physics body with a collision shape, and perhaps a ray to the ground
    Body2d {
        name: String,
        body: Body,
        shape: Flat,
        radius: f64,
        height: f64,
        size: Json,
        collision_layer: u32,
        collision_mask: u32,
        mass: f64,
        ground_ray: bool,
        ray_length: f64,
        ray_mask: u32,
    }
}

impl Body2d {
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        let (body, shape, has_ray) = (
            *self.body.get_or_insert(Body::Character),
            *self.shape.get_or_insert(Flat::Capsule),
            *self.ground_ray.get_or_insert(false),
        );
        only_if(body == Body::Rigid, "`body` is rigid", json!({"mass": self.mass}))?;
        only_if(shape == Flat::Rectangle, "`shape` is rectangle", json!({"size": self.size}))?;
        only_if(shape != Flat::Rectangle, "`shape` is round", json!({"radius": self.radius}))?;
        only_if(shape == Flat::Capsule, "`shape` is capsule", json!({"height": self.height}))?;
        only_if(
            has_ray,
            "`ground_ray` is true",
            json!({"ray_length": self.ray_length, "ray_mask": self.ray_mask}),
        )?;
        let name = self.name.get_or_insert(body.name());
        plan.node("", name, &format!("{}2D", body.class()), json!({"collision_layer": self.collision_layer, "collision_mask": self.collision_mask, "mass": self.mass}));
        let measures = json!({"radius": self.radius, "height": self.height, "size": self.size});
        plan.node(
            name,
            "Shape",
            "CollisionShape2D",
            json!({"shape": resource(&format!("{}Shape2D", title(shape)), measures)}),
        );
        if has_ray {
            plan.node(name, "GroundRay", "RayCast2D", json!({"target_position": self.ray_length.map(|length| [0.0, length]), "collision_mask": self.ray_mask}));
        }
        Ok(())
    }
}

parameters! {
    /// A 3D physics body with a collision shape and a mesh like it
    Body3d {
        name: String,
        body: Body,
        shape: Solid,
        size: Json,
        radius: f64,
        height: f64,
        mass: f64,
        friction: f64,
        bounce: f64,
        collision_layer: u32,
        collision_mask: u32,
        mesh: bool,
        color: Json,
        roughness: f64,
    }
}

impl Body3d {
    pub(super) fn build(&mut self, plan: &mut Plan) -> Result<()> {
        let (body, shape, has_mesh) = (
            *self.body.get_or_insert(Body::Rigid),
            *self.shape.get_or_insert(Solid::Box),
            *self.mesh.get_or_insert(true),
        );
        let physics = json!({"friction": self.friction, "bounce": self.bounce});
        only_if(body == Body::Rigid, "`body` is rigid", json!({"mass": self.mass}))?;
        only_if(matches!(body, Body::Rigid | Body::Static), "`body` is rigid or static", physics.clone())?;
        only_if(shape == Solid::Box, "`shape` is box", json!({"size": self.size}))?;
        only_if(shape != Solid::Box, "`shape` is round", json!({"radius": self.radius}))?;
        only_if(
            matches!(shape, Solid::Capsule | Solid::Cylinder),
            "`shape` is capsule or cylinder",
            json!({"height": self.height}),
        )?;
        only_if(has_mesh, "`mesh` is true", json!({"color": self.color, "roughness": self.roughness}))?;
        let (name, physics) = (
            self.name.get_or_insert(body.name()),
            self.friction.or(self.bounce).map(|_| resource("PhysicsMaterial", physics)),
        );
        let own = json!({"collision_layer": self.collision_layer, "collision_mask": self.collision_mask, "mass": self.mass, "physics_material_override": physics});
        plan.node("", name, &format!("{}3D", body.class()), own);
        let measures = json!({"size": self.size, "radius": self.radius, "height": self.height});
        plan.node(
            name,
            "Shape",
            "CollisionShape3D",
            json!({"shape": resource(&format!("{}Shape3D", title(shape)), measures.clone())}),
        );
        let measures = match shape {
            Solid::Sphere => json!({"radius": self.radius, "height": self.radius.map(|radius| radius * 2.0)}),
            Solid::Cylinder => {
                json!({"top_radius": self.radius, "bottom_radius": self.radius, "height": self.height})
            }
            _ => measures,
        };
        if has_mesh {
            let material = resource(
                "StandardMaterial3D",
                json!({"albedo_color": self.color, "roughness": self.roughness}),
            );
            plan.node(name, "Mesh", "MeshInstance3D", json!({"mesh": resource(&format!("{}Mesh", title(shape)), measures), "material_override": material}));
        }
        Ok(())
    }
}
