//! `/v1/models`: each profile is a model.

use axum::extract::Path;
use axum::{Extension, Json};
use reeve_contracts::commands::ListProfiles;
use reeve_contracts::{ErrorCode, Profile};
use serde_json::{Value, json};

use crate::caller::Caller;
use crate::failure::{Failure, Result};

pub async fn list(Extension(caller): Extension<Caller>) -> Result<Json<Value>> {
    let profiles = caller.connect().await?.call(ListProfiles {}).await?;
    Ok(Json(json!({"object": "list", "data": profiles.iter().map(model).collect::<Vec<_>>()})))
}

pub async fn get(Extension(caller): Extension<Caller>, Path(name): Path<String>) -> Result<Json<Value>> {
    let profiles = caller.connect().await?.call(ListProfiles {}).await?;
    let profile = profiles.iter().find(|profile| profile.name == name).ok_or_else(|| {
        Failure::new(ErrorCode::UnknownProfile, format!("There is no profile {name:?}"), "/v1/models lists them.")
    })?;
    Ok(Json(model(profile)))
}

fn model(profile: &Profile) -> Value {
    // The shape demands a time, and a profile has none.
    json!({"id": profile.name, "object": "model", "created": 0, "owned_by": "reeve"})
}
