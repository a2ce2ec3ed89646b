use reeve_client::Home;
use reeve_contracts::Result;

use crate::args::MemoryCommands;
use crate::exit::Exit;

pub async fn dispatch(home: Home, json: bool, command: MemoryCommands) -> Result<Exit> {
    match command {}
}
