//! Our side of the `figma` object: the part of the Plugin API that scripts get.

use serde_json::json;
use toolyard_fig::{Axis, Kind, Node, Sizing};
use toolyard_mcp::Failure;

use crate::{
    Json, Outcome,
    describe::Reach,
    editor::Editor,
    values::{self, optional, read_index, read_list, read_text},
};

const OF_FIGMA: &str = "getNodeById createFrame createRectangle createEllipse createText createLine createPolygon createStar createVector \
    createComponent createSection createPage createSlice group ungroup createComponentFromNode booleanOperation union subtract intersect exclude \
    flatten flattenNode loadFont loadAllPages setCurrentPage notify closePlugin scrollAndZoomIntoView getLocalVariables getLocalVariableCollections \
    getVariableById getVariableCollectionById createVariable createVariableCollection setVariableValue deleteVariable deleteVariableCollection \
    bindVariable unbindVariable";
const OF_NODES: &str = "toJSON resize resizeWithoutConstraints appendChild insertChild clone remove createInstance getMainComponent load \
    setBoundVariable setExplicitVariableModeForCollection setValueForMode addMode";

fn is_among(names: &str, member: &str) -> bool {
    names.split(' ').any(|name| name == member)
}

impl Editor<'_> {
    /// Reads a member of `figma` or of a node, sets one (`=`), or calls one.
    pub(super) fn answer_script(
        &mut self,
        target: &Json,
        member: &str,
        arguments: Option<&[Json]>,
    ) -> Outcome {
        let target = read_text(target)?;
        // `figma.viewport` and `figma.variables` have no member in common with `figma`, so they are `figma`.
        let is_figma = target == "figma";
        let given: [Json; 4] =
            std::array::from_fn(|at| arguments.and_then(|given| given.get(at)).cloned().unwrap_or_default());
        match arguments {
            None if is_among(if is_figma { OF_FIGMA } else { OF_NODES }, member)
                || member.starts_with("setRange") =>
            {
                Ok(json!({"$method": true}))
            }
            None if is_figma => self.figma_member(member),
            None if member == "removed" => Ok(self.node(target).is_err().into()),
            None if member == "id" => Ok(target.into()),
            None => self.node_member(self.node(target)?, member),
            Some(_) if is_figma => self.figma_call(member, &given),
            Some(_) => self.node_call(self.node(target)?, member, &given),
        }
    }

    fn handle(&self, node: Node) -> Json {
        json!({"$node": self.id(node)})
    }

    fn handles(&self, nodes: Vec<Node>) -> Json {
        nodes.into_iter().map(|node| self.handle(node)).collect()
    }

    fn given(&self, value: &Json) -> Outcome<Node> {
        self.node(
            value
                .as_str()
                .or(value["id"].as_str())
                .ok_or_else(|| values::wrong(value, "a node or its id"))?,
        )
    }

    fn all_given(&self, value: &Json) -> Outcome<Vec<Node>> {
        read_list(value)?.iter().map(|node| self.given(node)).collect()
    }

    fn figma_member(&self, member: &str) -> Outcome {
        Ok(match member {
            "root" => self.handle(self.scene.root()),
            "currentPage" => self.handle(self.page()?),
            "viewport" | "variables" => json!({"$node": "figma"}),
            "center" => values::point(self.view.center),
            "zoom" => values::number(self.view.zoom),
            "mixed" => Json::Null,
            _ => json!({"$missing": true}),
        })
    }

    fn node_member(&mut self, node: Node, member: &str) -> Outcome {
        let (scene, kind) = (&self.scene, self.scene.kind(node));
        Ok(match member {
            "name" => scene.name(node).as_str().into(),
            "type" => self.brief(node)[member].take(),
            "parent" => scene.parent(node).map(|parent| self.handle(parent)).into(),
            "children" if kind.has_children() || kind == Kind::Document => {
                self.handles(scene.children(node)?)
            }
            "descendants" => self.handles(scene.descendants(node, |_| true)?),
            "mainComponent" => scene.master_of(node).map(|master| self.handle(master)).into(),
            "selection" => self.handles(self.selection()),
            _ if matches!(kind, Kind::Variable | Kind::Collection) => {
                let member = match member {
                    "resolvedType" => "type",
                    "variableCollectionId" => "collectionId",
                    other => other,
                };
                self.describe_variable(node)?.get(member).cloned().unwrap_or(json!({"$missing": true}))
            }
            _ => {
                if self.is_computed(node, member) {
                    self.scene.settle()?;
                }
                self.property(node, &self.scene.view(node), member).unwrap_or(json!({"$missing": true}))
            }
        })
    }

    /// Whether a property may depend on layout. Settling for any other would make a loop over a frame's children quadratic.
    fn is_computed(&self, node: Node, member: &str) -> bool {
        let (scene, record) = (&self.scene, self.scene.get(node));
        let is_free = !scene.is_layer(node) && scene.master_of(node).is_none();
        let is_given = |axis| {
            let has_limits = !(record["minSize"].is_absent() && record["maxSize"].is_absent());
            let is_held = scene
                .parent(node)
                .is_some_and(|parent| scene.is_in_flow(node) || scene.kind(parent) == Kind::Page);
            is_held
                && !has_limits
                && !scene.kind(node).is_group()
                && scene.sizing(node, axis) == Sizing::Fixed
        };
        match member {
            "width" => !(is_free && is_given(Axis::Horizontal)),
            "height" => !(is_free && is_given(Axis::Vertical)),
            "x" | "y" | "vectorNetwork" => true,
            _ => !is_free || ["Transform", "Box", "grid"].iter().any(|sign| member.contains(sign)),
        }
    }

    fn figma_call(&mut self, member: &str, [first, second, third, fourth]: &[Json; 4]) -> Outcome {
        let made = match (member, first.as_str()) {
            ("loadFont" | "loadAllPages" | "notify" | "closePlugin", _) => None,
            ("=", Some("currentPage")) => self.turn_to(self.given(second)?).map(|()| None)?,
            ("setCurrentPage", _) => self.turn_to(self.given(first)?).map(|()| None)?,
            ("=", Some("center")) => {
                values::read_point(second).map(|center| self.view.center = center).map(|()| None)?
            }
            ("=", Some("zoom")) => {
                values::read_within(second, 0.01, 1e6).map(|zoom| self.view.zoom = zoom).map(|()| None)?
            }
            ("scrollAndZoomIntoView", _) => {
                self.scene.settle()?;
                self.all_given(first).map(|nodes| self.zoom_to(&nodes)).map(|()| None)?
            }
            ("getNodeById" | "getVariableById" | "getVariableCollectionById", _) => self.given(first).ok(),
            ("createPage", _) => Some(self.scene.create(Kind::Page, self.scene.root(), None)?),
            ("createComponentFromNode", _) => Some(self.scene.make_component(self.given(first)?)?),
            ("ungroup", _) => {
                return self
                    .scene
                    .ungroup(self.given(first)?)
                    .map(|children| self.handles(children))
                    .map_err(Into::into);
            }
            ("booleanOperation", _) => {
                return self.figma_call(
                    &read_text(first)?.to_lowercase(),
                    &[second, third, fourth, &Json::Null].map(Json::clone),
                );
            }
            ("group" | "union" | "subtract" | "intersect" | "exclude" | "flatten" | "flattenNode", _) => {
                let nodes = self.all_given(first)?;
                self.scene.settle()?;
                let made = match member {
                    "group" => self.scene.wrap(Kind::Group, &nodes)?,
                    "flatten" | "flattenNode" => self.scene.flatten(&nodes)?,
                    "exclude" => self.scene.combine("XOR", &nodes)?,
                    operation => self.scene.combine(&operation.to_uppercase(), &nodes)?,
                };
                let (parent, index) =
                    (optional(second, |parent| self.given(parent))?, optional(third, read_index)?);
                if let Some(parent) =
                    parent.filter(|&parent| Some(parent) != self.scene.parent(made) || index.is_some())
                {
                    self.scene.reparent(made, parent, index)?;
                }
                Some(made)
            }
            ("getLocalVariables", kind) => return Ok(self.handles(self.variables(kind))),
            ("getLocalVariableCollections", _) => {
                return Ok(self.handles(self.scene.all_of(Kind::Collection)));
            }
            ("createVariableCollection", _) => Some(self.scene.create_collection(read_text(first)?)?),
            // OpenPencil has the type before the collection, and Figma after it.
            ("createVariable", _) => {
                let (kind, collection) =
                    if self.given(second).is_ok() { (third, second) } else { (second, third) };
                Some(self.create_variable(
                    self.given(collection)?,
                    read_text(first)?,
                    read_text(kind)?,
                    fourth,
                )?)
            }
            ("setVariableValue", _) => {
                self.set_variable(self.given(first)?, read_text(second)?, third).map(|()| None)?
            }
            ("deleteVariable" | "deleteVariableCollection", _) => {
                self.scene.delete_variables(self.given(first)?).map(|()| None)?
            }
            ("bindVariable" | "unbindVariable", _) => {
                return self.node_call(
                    self.given(first)?,
                    "setBoundVariable",
                    &[second, third, fourth, fourth].map(Json::clone),
                );
            }
            _ => {
                let kind = member.strip_prefix("create").and_then(|kind| Kind::named(&kind.to_uppercase()));
                Some(self.scene.create(
                    kind.ok_or_else(|| {
                        Failure::new(format!("figma.{} cannot be set", first.as_str().unwrap_or(member)))
                    })?,
                    self.page()?,
                    None,
                )?)
            }
        };
        Ok(made.map(|node| self.handle(node)).into())
    }

    fn node_call(&mut self, node: Node, member: &str, [first, second, third, _]: &[Json; 4]) -> Outcome {
        let is_variable = matches!(self.scene.kind(node), Kind::Variable | Kind::Collection);
        match member {
            "=" if first == "selection" => {
                self.view.selection =
                    self.all_given(second)?.into_iter().map(|node| self.scene.id(node)).collect()
            }
            "=" => self.set(node, read_text(first)?, second)?,
            "toJSON" if is_variable => return self.describe_variable(node),
            "toJSON" => {
                self.scene.settle()?;
                return self.tree(
                    node,
                    Reach { depth: Some(0), offset: None, is_detailed: true },
                    self.room(),
                );
            }
            "resize" | "resizeWithoutConstraints" => drop(self.set_given(
                node,
                &json!({"width": values::read_length(first)?, "height": values::read_length(second)?}),
            )?),
            "appendChild" => self.scene.insert(self.given(first)?, node, None)?,
            "insertChild" => self.scene.insert(self.given(second)?, node, Some(read_index(first)?))?,
            "remove" if is_variable => self.scene.delete_variables(node)?,
            "remove" => self.scene.remove(node)?,
            "clone" => return Ok(self.scene.duplicate(node).map(|copy| self.handle(copy))?),
            "createInstance" => {
                return Ok(self
                    .scene
                    .instantiate(node, self.page()?)
                    .map(|instance| self.handle(instance))?);
            }
            "getMainComponent" => return self.node_member(node, "mainComponent"),
            "setBoundVariable" => self.scene.bind(
                node,
                read_text(first)?,
                optional(second, |variable| self.given(variable))?,
            )?,
            "setValueForMode" => self.set_variable(node, read_text(first)?, second)?,
            "addMode" => return Ok(self.scene.add_mode(node, read_text(first)?)?.to_string().into()),
            "setExplicitVariableModeForCollection" => {
                let collection = self.given(first)?;
                self.scene.set_mode(node, collection, Some(self.mode(collection, read_text(second)?)?))?;
            }
            "load" => {}
            _ => {
                let name = member
                    .strip_prefix("setRange")
                    .and_then(|name| name.split_at_checked(1))
                    .map(|(initial, rest)| initial.to_lowercase() + rest);
                self.set_range(
                    node,
                    read_index(first)?..read_index(second)?,
                    name.as_deref().unwrap_or(member),
                    third,
                )?;
            }
        }
        Ok(Json::Null)
    }
}
