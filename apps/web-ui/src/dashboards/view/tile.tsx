import { Button, Title, Tooltip, UnstyledButton } from '@mantine/core';
import { useIntersection } from '@mantine/hooks';
import type { TimeWindow, Widget } from '@thornbill/dashboards';
import {
  Copy,
  Download,
  GripVertical,
  Maximize2,
  Minimize2,
  Pencil,
  Trash2,
  TriangleAlert,
} from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { perform } from '../../api/queries.js';
import { ErrorBoundary } from '../../shell/error-boundary.js';
import { cssColor, legible, schemeOn } from '../../ui/colors.js';
import { ActionMenu, IconButton } from '../../ui/index.js';
import { SchemeContext, useScheme } from '../../ui/scheme.js';
import { useStore } from '../../ui/store.js';
import { withEntityNames } from '../data/keys.js';
import { useFirstEntity, useSelections } from '../data/selection.js';
import { kindOf, titleOf, usesTime } from '../kinds/registry.js';
import { Functions, FunctionsContext } from '../sandbox/functions.js';
import { WindowPicker } from './window-picker.js';
import { useView, useWindow, windowOf } from './view.js';

export interface TileEditing {
  readonly edit: (widget: Widget) => void;
  readonly duplicate: (widget: Widget) => void;
  readonly remove: (widget: Widget) => void;
}

interface Props {
  widget: Widget;
  editing?: TileEditing | undefined;
  /** It loads its data only once it is near the window. */
  waits: boolean;
}

/** It starts anew when its settings change, and stays as it is when it only moves. */
export function Tile(props: Props): ReactNode {
  return <Frame key={JSON.stringify({ ...props.widget, place: null })} {...props} />;
}

function Frame({ widget: stored, editing, waits }: Props): ReactNode {
  const { ref, entry } = useIntersection({ rootMargin: '100%' });
  const [hasStarted, setStarted] = useState(!waits);
  if (!hasStarted && (!waits || entry?.isIntersecting)) setStarted(true);
  const { run } = useView();
  const [functions] = useState(() => new Functions());
  const failure = useStore(functions.failure);
  const [isExpanded, setExpanded] = useState(false);
  const [chosenWindow, chooseWindow] = useState<TimeWindow>({});
  const window = windowOf(chosenWindow, useWindow(stored));
  const widget = stored.range ? { ...stored, ...window } : stored;

  const { View, isFlush, takesClicks, exportCsv, preload } = kindOf(widget);
  useEffect(() => preload?.(), [preload]);
  const actions = widget.actions ?? [];
  const click = takesClicks ? undefined : actions.find(({ on }) => on === 'click');
  const inHeader = actions.filter(({ on }) => on === 'header');
  const selections = useSelections(widget).data;
  const first = useFirstEntity(
    widget,
    hasStarted && (titleOf(widget).includes('${') || inHeader.length > 0 || click !== undefined),
  );
  const title = withEntityNames(titleOf(widget), first).trim() || kindOf(widget).label;
  const showsTitle = !widget.hidesTitle;

  const pageScheme = useScheme();
  const ownScheme = schemeOn(widget.background, pageScheme);
  const scheme = ownScheme ?? pageScheme;
  // The owner's colour of text may not suit the background as it looks on this theme.
  const suits = ownScheme === undefined || schemeOn(widget.textColor, scheme) !== scheme;
  const ink =
    (suits ? widget.textColor : undefined) ??
    (ownScheme && { light: '#1b1f1e', dark: '#f4f6f5' }[ownScheme]);
  return (
    <section
      ref={hasStarted ? undefined : ref}
      className="panel widget"
      aria-label={title}
      data-widget-kind={widget.type}
      data-untitled={!showsTitle || undefined}
      data-expanded={isExpanded || undefined}
      data-clicks={click && true}
      data-painted={ownScheme}
      style={{ '--paint': cssColor(widget.background), '--ink': legible(ink, scheme, 'text') }}
      // A click inside must leave the focus here, for Escape.
      tabIndex={isExpanded ? -1 : undefined}
      onKeyDown={({ key }) => key === 'Escape' && setExpanded(false)}
    >
      <header>
        {editing && <GripVertical size={15} className="faint" />}
        {showsTitle && (
          <Title order={2} title={title}>
            {click && !editing ? (
              <UnstyledButton onClick={() => run(click, first?.entity)}>{title}</UnstyledButton>
            ) : (
              title
            )}
          </Title>
        )}
        {failure && (
          <Tooltip
            label={`A function failed: ${failure.slice(0, 300)}`}
            multiline
            maw={360}
            events={{ hover: true, focus: true, touch: true }}
          >
            <TriangleAlert
              size={15}
              className="widget-failure"
              role="img"
              tabIndex={0}
              aria-hidden={false}
              aria-label={`A function failed: ${failure.slice(0, 300)}`}
            />
          </Tooltip>
        )}
        {editing ? (
          <span className="widget-tools">
            <IconButton
              icon={Pencil}
              label="Edit widget"
              disabled={Boolean(widget.malformed)}
              onClick={() => editing.edit(stored)}
            />
            <IconButton
              icon={Copy}
              label="Duplicate widget"
              disabled={Boolean(widget.malformed)}
              onClick={() => editing.duplicate(stored)}
            />
            <IconButton
              icon={Trash2}
              label="Remove widget"
              onClick={() => editing.remove(stored)}
            />
          </span>
        ) : (
          <>
            {stored.range && usesTime(widget) && (
              <WindowPicker
                isSmall
                window={window}
                onChange={(change) => chooseWindow({ ...chosenWindow, ...change })}
              />
            )}
            {inHeader.map((action, index) => (
              <Button
                key={index}
                variant="light"
                size="compact-xs"
                onClick={() => run(action, first?.entity)}
              >
                {action.label || 'Open'}
              </Button>
            ))}
            {exportCsv && selections && (
              <span className="widget-tools">
                <ActionMenu
                  label="Widget actions"
                  actions={[
                    {
                      label: isExpanded ? 'Shrink' : 'Expand',
                      icon: isExpanded ? Minimize2 : Maximize2,
                      run: () => setExpanded(!isExpanded),
                    },
                    {
                      label: 'Export as CSV',
                      icon: Download,
                      run: () => perform(exportCsv({ widget, name: title, selections, window })),
                    },
                  ]}
                />
              </span>
            )}
          </>
        )}
      </header>
      <div
        className="widget-body"
        data-flush={isFlush}
        inert={Boolean(editing)}
        onClick={click && (() => run(click, first?.entity))}
      >
        <SchemeContext value={scheme}>
          <FunctionsContext value={functions}>
            <ErrorBoundary>{hasStarted && <View widget={widget} />}</ErrorBoundary>
          </FunctionsContext>
        </SchemeContext>
      </div>
    </section>
  );
}
