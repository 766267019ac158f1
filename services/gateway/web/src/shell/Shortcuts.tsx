import { Dialog } from "../ui/Dialog";

const SHORTCUTS = {
  j: "Next run",
  k: "Previous run",
  a: "Approve the plan on screen",
  r: "Reject",
  e: "Correct the first doubtful value",
  t: "Switch between review and timeline",
  "/": "Search",
  i: "Go to the inbox",
  c: "Start a chat",
  Esc: "Cancel",
};

export function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts">
        {Object.entries(SHORTCUTS).map(([key, meaning]) => (
          <div key={key}>
            <dt>{meaning}</dt>
            <dd>
              <kbd>{key}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
