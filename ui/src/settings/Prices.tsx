import type { Price } from "@contracts";
import { useState } from "react";
import { AmountInput, Button, onKeys, Visible } from "../kit";
import { LimitsForm } from "./LimitsForm";

const COLUMNS: [keyof Price, string][] = [
  ["input", "Input"],
  ["cached", "Cached input"],
  ["output", "Output"],
];

/** A new row cannot be saved until it is filled in, since a price of zero would hide real spending. */
const UNPRICED: Price = { input: Number.NaN, cached: Number.NaN, output: Number.NaN };

export function Prices() {
  const [typed, setTyped] = useState("");
  const model = typed.trim();
  return (
    <LimitsForm
      table="prices"
      title="Prices"
      says="US dollars for a million tokens. They give an estimate, marked ~, for runtimes that report tokens and no cost. A model with no price has an unknown cost, which no money limit can stop. Removing a model that comes with Reeve brings back its original price."
    >
      {(prices, edit) => {
        const fresh = !!model && !Object.hasOwn(prices, model);
        const add = () => {
          edit({ [model]: UNPRICED, ...prices });
          setTyped("");
        };
        return (
          <>
            <div className="h">
              <input
                className="field mono grow"
                aria-label="Model"
                placeholder="A model’s name, as its runtime reports it"
                spellCheck={false}
                value={typed}
                onChange={({ target }) => setTyped(target.value)}
                onKeyDown={onKeys({ enter: fresh && add })}
              />
              <Button icon="plus" disabled={!fresh} onClick={add}>
                Add model
              </Button>
            </div>
            <table className="figures prices" aria-label="Prices">
              <thead>
                <tr>
                  <th>Model</th>
                  {COLUMNS.map(([key, name]) => (
                    <th key={key}>{name}</th>
                  ))}
                  <td />
                </tr>
              </thead>
              <tbody>
                {Object.entries(prices).map(([name, price]) => (
                  <tr key={name}>
                    <th scope="row" className="cut mono" title={name}>
                      <Visible text={name} />
                    </th>
                    {COLUMNS.map(([key, column]) => (
                      <td key={key}>
                        <AmountInput
                          required
                          aria-label={`${column} of ${name}`}
                          measure="usd"
                          value={price[key]}
                          onChange={(usd) => edit({ ...prices, [name]: { ...price, [key]: usd } })}
                        />
                      </td>
                    ))}
                    <td>
                      <Button
                        variant="quiet"
                        icon="close"
                        label={`Remove ${name}`}
                        onClick={() =>
                          edit(Object.fromEntries(Object.entries(prices).filter(([other]) => other !== name)))
                        }
                      />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </>
        );
      }}
    </LimitsForm>
  );
}
