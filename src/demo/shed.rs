//! The sample API: a shed that lends things out. It keeps its items in memory.

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Json, Router,
    extract::{Path, Query, State},
    http::{StatusCode, header},
    routing::{get, put},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const ROOM: usize = 1000;

type Shed = State<Arc<Mutex<Shelves>>>;
type Problem = (StatusCode, Json<Value>);

#[derive(Default)]
struct Shelves {
    items: BTreeMap<u64, Item>,
    last_id: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Item {
    #[serde(skip_deserializing)]
    id: u64,
    name: String,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(skip_deserializing)]
    borrower: Option<String>,
}

pub(super) fn router() -> Router {
    let mut shelves = Shelves::default();
    for (name, tag) in [("Cordless drill", "power"), ("Wheelbarrow", "garden"), ("Hedge shears", "garden")] {
        shelves.add(Item { id: 0, name: name.into(), tags: vec![tag.into()], borrower: None });
    }
    Router::new()
        .route(
            "/openapi.yaml",
            get(([(header::CONTENT_TYPE, "application/yaml")], include_str!("openapi.yaml"))),
        )
        .route("/v1/items", get(list).post(add))
        .route("/v1/items/{id}", get(read).delete(remove))
        .route("/v1/items/{id}/loan", put(lend).delete(take_back))
        .with_state(Arc::new(Mutex::new(shelves)))
}

impl Shelves {
    fn add(&mut self, item: Item) -> Item {
        self.last_id += 1;
        self.items.entry(self.last_id).or_insert(Item { id: self.last_id, ..item }).clone()
    }

    fn item(&mut self, id: u64) -> Result<&mut Item, Problem> {
        self.items
            .get_mut(&id)
            .ok_or_else(|| problem(StatusCode::NOT_FOUND, &format!("there is no item {id}")))
    }
}

fn problem(status: StatusCode, message: &str) -> Problem {
    (status, Json(json!({"error": message})))
}

#[derive(Deserialize)]
struct Search {
    tag: Option<String>,
    available: Option<bool>,
    limit: Option<usize>,
}

async fn list(State(shed): Shed, Query(search): Query<Search>) -> Json<Vec<Item>> {
    let matches = |item: &&Item| {
        search.tag.as_ref().is_none_or(|tag| item.tags.contains(tag))
            && search.available.is_none_or(|available| available == item.borrower.is_none())
    };
    Json(shed.lock().items.values().filter(matches).take(search.limit.unwrap_or(20)).cloned().collect())
}

async fn add(State(shed): Shed, Json(item): Json<Item>) -> Result<(StatusCode, Json<Item>), Problem> {
    let mut shelves = shed.lock();
    if shelves.items.len() >= ROOM {
        return Err(problem(StatusCode::CONFLICT, "the shed is full"));
    }
    Ok((StatusCode::CREATED, Json(shelves.add(item))))
}

async fn read(State(shed): Shed, Path(id): Path<u64>) -> Result<Json<Item>, Problem> {
    Ok(Json(shed.lock().item(id)?.clone()))
}

async fn remove(State(shed): Shed, Path(id): Path<u64>) -> Result<StatusCode, Problem> {
    let mut shelves = shed.lock();
    shelves.item(id)?;
    shelves.items.remove(&id);
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
struct Loan {
    borrower: String,
}

async fn lend(State(shed): Shed, Path(id): Path<u64>, Json(loan): Json<Loan>) -> Result<Json<Item>, Problem> {
    let mut shelves = shed.lock();
    let item = shelves.item(id)?;
    if *item.borrower.get_or_insert_with(|| loan.borrower.clone()) != loan.borrower {
        return Err(problem(StatusCode::CONFLICT, "someone else has it"));
    }
    Ok(Json(item.clone()))
}

async fn take_back(State(shed): Shed, Path(id): Path<u64>) -> Result<StatusCode, Problem> {
    shed.lock().item(id)?.borrower = None;
    Ok(StatusCode::NO_CONTENT)
}
