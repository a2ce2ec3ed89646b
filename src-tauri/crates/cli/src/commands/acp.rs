use reeve_client::Home;
use reeve_contracts::Result;

use crate::exit::Exit;

pub async fn serve(home: Home) -> Result<Exit> {
    Ok(Exit::Done)
}
