import { ErrorPanel } from "../kit";
import { Model } from "../settings/models/Model";
import { MACHINE, useFollow } from "../state";

/** Says that search is lexical, and offers the model as Settings does. */
export function ModelOffer() {
  const { item: list, error } = useFollow("model.follow", {});
  return (
    <section className="v sm" aria-label="Search by meaning">
      <p className="prose t2">
        <b>Search is by words alone.</b> A small model that runs on {MACHINE} adds search by meaning.
      </p>
      {list && (
        <ul className="secrets card sm">
          <Model list={list} name="embeddings" />
        </ul>
      )}
      <ErrorPanel error={error} safe="Search by words goes on working." />
    </section>
  );
}
