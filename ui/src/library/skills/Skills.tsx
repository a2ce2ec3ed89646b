import type { SkillFile } from "@contracts";
import { type ReactNode, Suspense, useEffect, useState } from "react";
import { Formatted } from "../../handoff/HandoffCard";
import { call } from "../../host";
import { Button, Confirm, Empty, ErrorPanel, Facts, Icon, Page, Part, Path, Scroll, visible } from "../../kit";
import { useEquipmentChanges } from "../../settings/providers/known";
import { announce, useQuery, useStore } from "../../state";
import { Roster } from "../Roster";
import { ImportSkills, SkillEditor } from "./SkillDialogs";

const FRONT_MATTER = /^---\r?\n.*?\r?\n---[^\n]*\n?/s;

export function Skills({ tabs }: { tabs: ReactNode }) {
  const changes = useEquipmentChanges();
  const { data: skills, error, reload } = useQuery("skill.list", {}, changes);
  const [chosen, choose] = useState<string | null>(null);
  const [task, begin] = useState<"new" | "edit" | "import" | "remove" | null>(null);
  const skill = skills?.find(({ name }) => name === chosen) ?? skills?.[0];
  const file = useQuery("skill.get", skill ? { name: skill.name } : null, changes);
  const reread = file.reload;
  useEffect(() => {
    // The files can be edited elsewhere.
    const again = () => {
      reload();
      reread();
    };
    window.addEventListener("focus", again);
    return () => window.removeEventListener("focus", again);
  }, [reload, reread]);
  const close = () => begin(null);
  const edit = file.data && (() => begin("edit"));
  const items = (skills ?? []).map(({ name, description, problem }) => ({
    key: name,
    title: <b className="cut">{visible(name)}</b>,
    says: problem?.message ?? description,
    mark: problem && <Icon name="flag" tone="fail" small label="Cannot be used" />,
  }));
  return (
    <Page
      title="Factories"
      header={
        <>
          {tabs}
          <Button className="end" keys="i" needs="admin" onClick={() => begin("import")}>
            Import
          </Button>
          <Button icon="plus" keys="c" needs="admin" onClick={() => begin("new")}>
            New skill
          </Button>
        </>
      }
      inspector={
        skill && {
          title: visible(skill.name),
          wide: true,
          body: file.data && <Details file={file.data} />,
          footer: (
            <div className="h">
              <Button variant="danger" needs="admin" onClick={() => begin("remove")}>
                Remove
              </Button>
              <Button className="end" hint="enter" needs="admin" disabled={!edit} onClick={edit}>
                Edit
              </Button>
            </div>
          ),
        }
      }
    >
      {task === "remove" && skill && (
        <Confirm
          says={`Remove ${skill.name}? Its folder in your library is deleted, and cannot be brought back.`}
          yes="Remove it"
          no="Keep it"
          act={() => call("skill.remove", { name: skill.name }).then(() => announce(`Removed ${skill.name}`))}
          onClose={close}
        />
      )}
      {error && (
        <div className="padded">
          <ErrorPanel error={error}>
            <Button onClick={reload}>Try again</Button>
          </ErrorPanel>
        </div>
      )}
      {skills?.length === 0 && (
        <Empty says="A skill is a SKILL.md of instructions that an agent loads only when its work calls for them.">
          <Button variant="primary" needs="admin" onClick={() => begin("new")}>
            Write a skill
          </Button>
        </Empty>
      )}
      {skill && (
        <div className="agents">
          <Roster label="Skills" items={items} current={skill.name} onChoose={choose} onOpen={edit} />
          <Scroll>
            <article className="sheet v skill" aria-label="Skill">
              <h2 className="subject prose">{visible(skill.name)}</h2>
              <p className="t2 prose">{skill.description}</p>
              <ErrorPanel error={skill.problem ?? file.error} safe="No agent is given it until this is mended." />
              <Suspense>{file.data && <Formatted text={file.data.text.replace(FRONT_MATTER, "")} />}</Suspense>
            </article>
          </Scroll>
        </div>
      )}
      {task === "new" && <SkillEditor onSaved={choose} onClose={close} />}
      {task === "edit" && file.data && <SkillEditor file={file.data} onSaved={choose} onClose={close} />}
      {task === "import" && <ImportSkills onSaved={choose} onClose={close} />}
    </Page>
  );
}

function Details({ file: { skill, files } }: { file: SkillFile }) {
  const users = useStore(({ profiles }) => profiles).filter(({ skills }) => skills.includes(skill.name));
  return (
    <Part>
      <Facts
        facts={{
          "Given to": users.map(({ name }) => name).join(", ") || "No profile yet. Tick it in one, under Agents.",
          Folder: <Path path={skill.folder} />,
          Files: ["SKILL.md", ...files].map((path) => (
            <div key={path}>
              <code>{visible(path)}</code>
            </div>
          )),
        }}
      />
    </Part>
  );
}
