use reeve_contracts::Result;

use crate::exit::Exit;
use crate::session::Session;

pub async fn show(session: Session) -> Result<Exit> {
    Ok(Exit::Done)
}
