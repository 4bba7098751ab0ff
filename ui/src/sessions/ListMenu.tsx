import { ListFilter, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { folderName } from "../chat/FolderDialog";
import { Dropdown, MenuChoice, MenuItem, MenuSeparator } from "../components/Menu";
import { chat } from "../engine/commands";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { PruneDialog } from "./PruneDialog";

interface Props {
  folder: string | null;
  onFolder: (folder: string | null) => void;
}

/** What applies to the whole list of chats. */
export function ListMenu(props: Props): ReactNode {
  const t = useText();
  const [pruning, setPruning] = useState(false);
  return (
    <>
      <Dropdown
        button={{ small: false, icon: ListFilter, "aria-label": t.chatList.options }}
        className="list-menu"
      >
        <div className="menu-label">{t.chat.folder}</div>
        <Folders {...props} />
        <MenuSeparator />
        <MenuItem danger icon={Trash2} label={t.chatList.prune} onSelect={() => setPruning(true)} />
      </Dropdown>
      {pruning && <PruneDialog onClose={() => setPruning(false)} />}
    </>
  );
}

function Folders({ folder, onFolder }: Props): ReactNode {
  const t = useText();
  const folders = useQuery(chat.folders, [], "chats_changed");
  return (
    <>
      <MenuChoice
        label={t.chatList.allFolders}
        checked={folder === null}
        onSelect={() => onFolder(null)}
      />
      {folders.state === "failed" && <ProblemNote problem={folders.failure} />}
      {folders.state === "ready" &&
        folders.value.map((path) => (
          <MenuChoice
            key={path}
            label={folderName(path)}
            hint={path}
            checked={folder === path}
            onSelect={() => onFolder(path)}
          />
        ))}
    </>
  );
}
