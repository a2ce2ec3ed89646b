use reeve_agent::Defaults;
use reeve_client::Home;
use reeve_contracts::Result;

use crate::exit::Exit;

pub async fn serve() -> Result<Exit> {
    reeve_agent::serve(async || defaults().await.map_err(|error| error.message)).await;
    Ok(Exit::Done)
}

async fn defaults() -> Result<Defaults> {
    let home = Home::locate()?;
    let settings = reeve_supervisor::editor_settings(home.path().into()).await?;
    Ok(Defaults { state: Some(home.path().join("agent")), settings })
}
