use reeve_client::Home;
use reeve_contracts::Result;

use crate::args::EquipmentCommands;
use crate::exit::Exit;

pub async fn dispatch(home: Home, json: bool, command: EquipmentCommands) -> Result<Exit> {
    match command {}
}
