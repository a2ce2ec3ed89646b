import type { Account } from "@contracts";
import { Icon, Meter, moment, useEvery } from "../kit";
import { useRuntime } from "../state";

export function Accounts({ accounts }: { accounts: Account[] }) {
  if (accounts.length === 0) return null;
  return (
    <section aria-label="Accounts">
      <div className="heading h">
        <h2>Accounts</h2>
      </div>
      <ul className="tiles">
        {accounts.map((account) => (
          <AccountTile key={account.id} account={account} />
        ))}
      </ul>
    </section>
  );
}

function AccountTile({
  account: { runtime, label, subscription, quota, parked_until, seen_at },
}: {
  account: Account;
}) {
  const now = useEvery(10_000);
  return (
    <li className="card v sm">
      <div className="h">
        <b className="cut">{useRuntime(runtime)?.label ?? runtime}</b>
        {subscription && <span className="tag">Subscription</span>}
        <span className="end xs t3">
          seen <code className="xs">{moment(seen_at)}</code>
        </span>
      </div>
      <p className="prose t2">{label}</p>
      {parked_until !== null && parked_until > now && (
        <p className="h tight attention">
          <Icon name="paused" tone="attention" />
          Parked until <code>{moment(parked_until)}</code>
        </p>
      )}
      {quota.map(({ window, used_percent, resets_at }) => {
        // A window that has reset since it was reported says nothing about now.
        const past = resets_at !== null && resets_at <= now;
        return (
          <div key={window} className="gauge">
            <div className="h">
              <span className="cut t2">{window}</span>
              {resets_at !== null && (
                <span className="cut xs t3">
                  {past ? "reset" : "resets"} {moment(resets_at)}
                </span>
              )}
              <code className="end xs">{past ? "unknown" : `${Math.round(used_percent)}% used`}</code>
            </div>
            <Meter share={past ? null : used_percent / 100} />
          </div>
        );
      })}
      {subscription && quota.length === 0 && <p className="t3">It has reported no quota.</p>}
    </li>
  );
}
