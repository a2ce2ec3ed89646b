import { Button, Warning } from "../kit";
import { addProvider } from "../settings/providers/known";
import { go } from "../state";

/** The way in for someone who has no agent CLI. */
export function NoAgent() {
  return (
    <Warning>
      <p>
        <b>No agent is ready.</b> You need not install one: Reeve has its own, which only needs a model.
      </p>
      <div className="h wrap ways">
        <Button needs="admin" onClick={() => addProvider("anthropic")}>
          Add an API key
        </Button>
        <Button needs="admin" onClick={() => addProvider("ollama")}>
          Use an Ollama server
        </Button>
        <Button onClick={() => go({ screen: "settings", page: "models" })}>Download a local model</Button>
      </div>
    </Warning>
  );
}
