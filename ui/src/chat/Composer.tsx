import { ArrowUp, Folder, FolderPlus, ScrollText, Square } from "lucide-react";
import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useId,
  useReducer,
  useRef,
  useState,
} from "react";

import { AutoApproveBadge } from "../approvals/AutoApproveBadge";
import { AttachMenu } from "../attachments/AttachMenu";
import { StagedChips } from "../attachments/Chips";
import { useDropAndPaste } from "../attachments/useDropAndPaste";
import { useStagedAttachments } from "../attachments/useStagedAttachments";
import { ChatMeters } from "../budgets/ChatMeters";
import { ServerSuggestions } from "../catalog/ServerSuggestions";
import { Button, IconButton } from "../components/Button";
import { isComposing } from "../components/ime";
import { lazyComponent, lazyModule } from "../components/lazyModule";
import { chat } from "../engine/commands";
import { type Failure, toFailure } from "../engine/failure";
import type {
  ChatOptions,
  ChatTarget,
  PromptCommand,
  SendResult,
  SessionId,
} from "../engine/protocol";
import { useText } from "../i18n/text";
import { FailedServerAlerts } from "../mcp/FailedServers";
import { ProblemNote } from "../problems/ProblemNote";
import { runWithToast } from "../problems/report";
import { useFolderView } from "../projects/useFolderView";
import { openReview } from "../review/panelState";
import { navigate, NEW_CHAT } from "../shell/route";
import { hasCommandKey, keysLabel } from "../shell/shortcuts";
import type { Completion } from "../slash/completions";
import { dismissResult, enterBranch, showResult, useResult } from "../slash/result";
import { rowId, SlashMenu } from "../slash/SlashMenu";
import { useSlashMenu } from "../slash/useSlashMenu";
import { COMPOSER_ID, focusComposer } from "./composerFocus";
import { restoreToDraft, saveDrafts, setDraft, useCaret, useDraft } from "./drafts";
import { FolderDialog, folderName, makesOwnFolder } from "./FolderDialog";
import { ModelPicker } from "./ModelPicker";
import { ModePicker } from "./ModePicker";
import { useComposerRequests } from "./requests";
import { ToolsPicker } from "./ToolsPicker";
import { useAutoHeight } from "./useAutoHeight";

interface Props {
  /** `null` is the blank chat. */
  session: SessionId | null;
  savedDraft: string;
  options: ChatOptions;
  folderMissing?: boolean;
  meter?: ReactNode;
  onOptions: (options: ChatOptions) => Promise<void>;
  onSend?: () => void;
  /** For ↑ in an empty box. */
  onRecall?: () => void;
  /** Given while a turn runs. */
  onStop?: () => void;
  /** Shown above the text box. */
  children?: ReactNode;
}

type Sending =
  | { state: "idle" }
  | { state: "sending" }
  | { state: "refused"; failure: Failure }
  | { state: "filling"; prompt: PromptCommand; typed: string }
  | { state: "picking" };

const IDLE: Sending = { state: "idle" };

const PromptDialog = lazyComponent(async () => (await import("./PromptDialog")).PromptDialog);
const ProjectServers = lazyComponent(
  async () => (await import("../projects/ProjectServers")).ProjectServers,
);
const useCommandNotes = lazyModule(() => import("../slash/CommandNote"));

export function Composer(props: Props): ReactNode {
  const { session, options, onOptions, onStop } = props;
  const t = useText();
  const menuId = useId();
  const box = useRef<HTMLTextAreaElement>(null);
  const text = useDraft(session, props.savedDraft);
  const [sending, setSending] = useState(IDLE);
  const [choosingFolder, setChoosingFolder] = useState(false);
  const result = useResult(session);
  const notes = useCommandNotes(result !== null || text.startsWith("/"));
  const getsOwnFolder = session === null && makesOwnFolder(options.folder);
  const place = getsOwnFolder ? t.chat.ownFolderHint(options.folder) : options.folder;

  const folderView = useFolderView(options.folder, session !== null);
  const instructions = folderView?.instructions.join(", ");

  const stage = useStagedAttachments(session);
  const hovering = useDropAndPaste(stage, box);
  const empty = text.trim() === "" && stage.items.length === 0;
  const target: ChatTarget =
    session === null ? { kind: "new", options } : { kind: "existing", session };

  useAutoHeight(box, text);
  useCaret(session, box);
  useEffect(() => saveDrafts, []);

  // The user usually types after attaching, and removing an attachment would lose the focus.
  useEffect(() => box.current?.focus(), [stage.items.length]);

  // The draft's store is followed only once the effects have run, and React would undo a key that
  // came before that.
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const type = (next: string): void => {
    setDraft(session, next);
    redraw();
  };

  const follow = (sent: SendResult, typed: string): void => {
    setSending(IDLE);
    // A rollback is already shown in the transcript.
    if (sent.kind !== "rolled_back")
      showResult(sent.kind === "background" ? sent.chat : session, sent);
    if (sent.kind === "needs_arguments")
      setSending({ state: "filling", prompt: sent.prompt, typed });
    if (sent.kind === "model" && !sent.changed) setSending({ state: "picking" });
    if (sent.kind === "diff" && session !== null) openReview(session, sent);
    if (sent.kind === "undone") restoreToDraft(session, [sent.text]);
    if (sent.kind === "new_chat") navigate(NEW_CHAT);
    if (sent.kind === "branched") enterBranch(sent.session);
    if (session !== null) return;
    if (sent.kind === "mode" || (sent.kind === "model" && sent.changed))
      runWithToast(onOptions(sent.options));
    if (sent.kind === "started") navigate({ screen: "chat", session: sent.session });
    if (sent.kind === "background") navigate({ screen: "chat", session: sent.chat });
  };

  const submit = async (message: string, typed = message): Promise<void> => {
    setSending({ state: "sending" });
    dismissResult();
    props.onSend?.();
    try {
      follow(await chat.send(target, message), typed);
    } catch (thrown) {
      restoreToDraft(session, [typed], props.savedDraft);
      setSending({ state: "refused", failure: toFailure(thrown) });
    }
  };
  const send = async (typed: string, steers = false): Promise<void> => {
    // A second message from the blank chat would start a second chat.
    if (empty || stage.reading || (session === null && sending.state === "sending")) return;
    type("");
    saveDrafts();
    await submit(
      steers && typed.trim() !== "" && !typed.startsWith("/") ? `/steer ${typed}` : typed,
      typed,
    );
  };
  const run = ({ text: command, prompt }: Completion): void => {
    if (!prompt?.fields.length) return void send(command);
    type("");
    setSending({ state: "filling", prompt, typed: "" });
  };
  const menu = useSlashMenu(text, options.folder, { type, run });

  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event.nativeEvent)) return;
    if (!menu.handleKey(event)) {
      if (event.key === "Enter" && !event.shiftKey)
        void send(text, !!onStop && hasCommandKey(event));
      else if (event.key === "ArrowUp" && text === "") props.onRecall?.();
      else if (event.key === "Escape" && result && !onStop) dismissResult();
      else return;
    }
    event.preventDefault();
  };

  const pick = (command: string): void => {
    // A message that was already typed becomes the command's argument.
    type(text.startsWith("/") || text === "" ? command : `${command.trim()} ${text}`);
    focusComposer();
  };

  useComposerRequests(!stage.isLoading, (request) => {
    // A message would take along files that were attached for another one.
    if (request.sends && (request.text.startsWith("/") || stage.items.length === 0))
      void submit(request.text);
    else pick(request.text);
  });

  let problem = sending.state === "refused" ? sending.failure : null;
  if (props.folderMissing) problem = { code: "folder_missing", path: options.folder };
  const dismiss = (): void => setSending(IDLE);

  return (
    <div className="stack column composer">
      <ServerSuggestions draft={text} />
      {result && notes && <notes.CommandNote session={session} sent={result} onPick={pick} />}
      {problem && (
        <ProblemNote problem={problem} onDismiss={props.folderMissing ? undefined : dismiss}>
          {problem.code === "folder_missing" && (
            <Button small onClick={() => setChoosingFolder(true)}>
              {t.chat.chooseAnother}
            </Button>
          )}
        </ProblemNote>
      )}
      {stage.failure && <ProblemNote problem={stage.failure} onDismiss={stage.dismiss} />}
      <FailedServerAlerts serversOff={[...options.servers_off, ...(folderView?.barred ?? [])]} />
      {folderView && <ProjectServers folder={options.folder} view={folderView} />}
      {props.children}
      <div className="composer-frame">
        {menu.rows.length > 0 && <SlashMenu id={menuId} menu={menu} />}
        <StagedChips stage={stage} />
        <textarea
          ref={box}
          id={COMPOSER_ID}
          autoFocus
          rows={1}
          aria-label={t.chat.message}
          aria-controls={menu.rows.length > 0 ? menuId : undefined}
          aria-activedescendant={menu.current && rowId(menuId, menu.current)}
          placeholder={onStop ? t.chat.placeholderBusy(keysLabel("Enter")) : t.chat.placeholder}
          value={text}
          onChange={(event) => type(event.target.value)}
          onKeyDown={onKeyDown}
          onBlur={saveDrafts}
        />
        <div className="row composer-bar">
          <AttachMenu session={session} folder={options.folder} onPick={stage.pick} />
          <ModePicker
            mode={options.mode}
            onChange={(mode) => runWithToast(onOptions({ ...options, mode }))}
          />
          <ModelPicker
            options={options}
            onChange={(next) => runWithToast(onOptions(next))}
            onClose={sending.state === "picking" ? dismiss : undefined}
          />
          <ToolsPicker options={options} onChange={onOptions} />
          <Button
            data-tooltip={place}
            look="quiet"
            small
            icon={getsOwnFolder ? FolderPlus : Folder}
            aria-label={`${t.chat.folder}: ${place}`}
            data-folder
            onClick={() => setChoosingFolder(true)}
          >
            <span className="truncate">
              {getsOwnFolder ? t.chat.ownFolder : folderName(options.folder)}
            </span>
          </Button>
          <span className="grow" />
          {props.meter}
          {onStop && <IconButton look="plain" icon={Square} label={t.chat.stop} onClick={onStop} />}
          {(!onStop || !empty) && (
            <IconButton
              look="primary"
              icon={ArrowUp}
              label={onStop ? t.chat.addToQueue : t.chat.send}
              busy={sending.state === "sending" && text === ""}
              disabled={empty || stage.reading}
              onClick={() => {
                void send(text);
                box.current?.focus();
              }}
            />
          )}
        </div>
        {hovering && <div className="drop-here">{t.attachments.drop}</div>}
      </div>
      <div className="standing">
        <AutoApproveBadge session={session} onEnd={dismissResult} />
        <ChatMeters session={session} />
        {instructions && (
          <p className="row follows standing-mark" title={instructions}>
            <ScrollText />
            <span className="truncate">{t.projects.follows(instructions)}</span>
          </p>
        )}
      </div>
      {sending.state === "filling" && (
        <PromptDialog
          prompt={sending.prompt}
          folder={options.folder}
          onSend={async (values) => {
            follow(await chat.sendPrompt(target, sending.prompt.command, values), "");
            props.onSend?.();
          }}
          onClose={() => {
            restoreToDraft(session, [sending.typed]);
            dismiss();
          }}
        />
      )}
      {choosingFolder && (
        <FolderDialog
          folder={options.folder}
          onChoose={(folder) => onOptions({ ...options, folder }).then(dismiss)}
          onClose={() => setChoosingFolder(false)}
        />
      )}
    </div>
  );
}
