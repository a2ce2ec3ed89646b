use reeve_client::Home;
use reeve_contracts::Result;

use crate::args::ModelsCommands;
use crate::exit::Exit;

pub async fn dispatch(home: Home, json: bool, command: ModelsCommands) -> Result<Exit> {
    match command {}
}
