//! Reeve's own methods for listing a provider's models and testing the connection to it.

use std::rc::Rc;
use std::time::Instant;

use serde_json::{Value, json};

use crate::conversation::Item;
use crate::error::Result;
use crate::provider::{Draft, Request};
use crate::session::Agent;
use crate::text::string;

pub async fn models(agent: Rc<Agent>, params: Value) -> Result<Value> {
    let listed = agent.models.provider(string(&params["provider"]))?.list().await?;
    let models: Value = listed.iter().map(|it| json!({"id": it.id, "contextWindow": it.window()})).collect();
    Ok(json!({"models": models}))
}

/// A real call, since a listing proves neither the key, nor the credit, nor the model.
pub async fn test(agent: Rc<Agent>, params: Value) -> Result<Value> {
    let provider = agent.models.provider(string(&params["provider"]))?;
    let model = agent.models.get(&format!("{}/{}", provider.name(), string(&params["model"]))).await?;
    let items = [Item::Said("Say OK.".to_owned().into())];
    let (request, start) =
        (Request { system: "Answer in one word.", tools: &[], items: &items, cache_key: "test" }, Instant::now());
    Box::pin(model.call(&request, &mut Draft::default(), |_| {})).await?;
    Ok(json!({"model": model.name, "millis": start.elapsed().as_millis() as u64}))
}
