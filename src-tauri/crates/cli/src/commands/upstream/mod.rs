use reeve_client::Home;
use reeve_contracts::Result;

use crate::args::UpstreamCommands;
use crate::exit::Exit;

pub async fn dispatch(home: Home, json: bool, command: UpstreamCommands) -> Result<Exit> {
    match command {}
}
