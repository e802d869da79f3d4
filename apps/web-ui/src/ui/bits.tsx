import {
  ActionIcon,
  Badge,
  Button,
  CopyButton,
  Input,
  type MantineColor,
  Menu,
  Tooltip,
} from '@mantine/core';
import { Check, Copy, Ellipsis, type LucideIcon, Plus } from 'lucide-react';
import type { ReactNode } from 'react';

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  onClick: () => void;
  disabled?: boolean;
  variant?: 'subtle' | 'default';
  /** Both clicks of a double click count, as for Undo. */
  repeats?: boolean;
}

export function IconButton({
  icon: Icon,
  label,
  variant = 'subtle',
  repeats,
  ...button
}: IconButtonProps): ReactNode {
  return (
    <Tooltip label={label}>
      <ActionIcon
        variant={variant}
        color="gray"
        size={variant === 'default' ? 36 : 'md'}
        aria-label={label}
        data-repeats={repeats || undefined}
        {...button}
      >
        <Icon size={16} />
      </ActionIcon>
    </Tooltip>
  );
}

export function AddButton({
  children,
  onClick,
}: {
  children: string;
  onClick: () => void;
}): ReactNode {
  return (
    <Button leftSection={<Plus size={16} />} onClick={onClick}>
      {children}
    </Button>
  );
}

export interface Action {
  label: string;
  icon: LucideIcon;
  run: () => unknown;
  danger?: boolean;
}

export type Actions = readonly (Action | false)[];

export function ActionMenu({
  actions,
  label,
  large,
}: {
  actions: Actions;
  label: string;
  large?: boolean;
}): ReactNode {
  const offered = actions.filter((action) => action !== false);
  if (offered.length === 0) return null;
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <ActionIcon
          variant={large ? 'default' : 'subtle'}
          color="gray"
          size={large ? 36 : 'md'}
          aria-label={label}
        >
          <Ellipsis size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown miw={180}>
        {offered.map(({ label: text, icon: Icon, run, danger }) => (
          <Menu.Item
            key={text}
            color={danger ? 'red' : undefined}
            leftSection={<Icon size={15} />}
            onClick={() => run()}
          >
            {text}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

/** Actions that all deserve a button. */
export function ActionButtons({ actions }: { actions: Actions }): ReactNode {
  return actions
    .filter((action) => action !== false)
    .map(({ label, icon: Icon, run, danger }) => (
      <Button
        key={label}
        variant="default"
        c={danger ? 'var(--mantine-color-red-text)' : undefined}
        leftSection={<Icon size={15} />}
        onClick={() => run()}
      >
        {label}
      </Button>
    ));
}

/** A table's cell of two lines. */
export function Titled({ title, note }: { title: ReactNode; note: ReactNode }): ReactNode {
  return (
    <>
      {title}
      {note && <span className="subline wrap">{note}</span>}
    </>
  );
}

export function Tag({
  color = 'gray',
  children,
}: {
  color?: MantineColor | undefined;
  children: ReactNode;
}): ReactNode {
  return <Badge color={color}>{children}</Badge>;
}

export function Status({ on, children }: { on: boolean; children: string }): ReactNode {
  return (
    <span className="status" data-on={on || undefined}>
      {children}
    </span>
  );
}

export function CodeBlock({
  children,
  label,
  titled,
}: {
  children: string;
  label: string;
  titled?: boolean;
}): ReactNode {
  const block = (
    <div className="code-block">
      <pre aria-label={label} role="group" tabIndex={0}>
        {children}
      </pre>
      {/* A page served without TLS has no clipboard. There, a click selects the text. */}
      {isSecureContext && (
        <CopyButton value={children}>
          {({ copied, copy }) => (
            <IconButton
              icon={copied ? Check : Copy}
              label={copied ? 'Copied' : 'Copy'}
              onClick={copy}
            />
          )}
        </CopyButton>
      )}
    </div>
  );
  return titled ? (
    <div>
      <Input.Label component="div">{label}</Input.Label>
      {block}
    </div>
  ) : (
    block
  );
}
