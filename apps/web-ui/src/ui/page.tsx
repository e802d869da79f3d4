import { Anchor, Group, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { ChevronLeft } from 'lucide-react';
import { Fragment, type MouseEvent, type ReactNode } from 'react';
import { Link, useParams } from 'wouter';
import { useBrand } from '../shell/brand.js';
import { Blank } from './time.js';

interface PageProps {
  title: string;
  /** Beside the title. */
  status?: ReactNode;
  description?: ReactNode;
  parent?: { label: string; href: string };
  actions?: ReactNode;
  /** The whole window's width for a dashboard, all of it for an editor, or a column for a form. */
  layout?: 'wide' | 'fill' | 'form';
  children: ReactNode;
}

export function Page({
  title,
  status,
  description,
  parent,
  actions,
  layout,
  children,
}: PageProps): ReactNode {
  useDocumentTitle(`${title} · ${useBrand().name}`);
  return (
    <div className="page" data-layout={layout}>
      <header className="page-head">
        <div style={{ minWidth: 0 }}>
          {parent && (
            <Anchor component={Link} href={parent.href} className="page-parent">
              <ChevronLeft size={14} />
              {parent.label}
            </Anchor>
          )}
          <Group gap="sm">
            <Title order={1} className="wrap">
              {title}
            </Title>
            {status}
          </Group>
          {description && (
            <Text c="dimmed" size="sm" mt={2} className="wrap">
              {description}
            </Text>
          )}
        </div>
        {actions && <Group gap="xs">{actions}</Group>}
      </header>
      {children}
    </div>
  );
}

interface PanelProps {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** For a table, which reaches the edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, description, actions, flush, children }: PanelProps): ReactNode {
  return (
    <section className="panel">
      {(title ?? actions) && (
        <header className="panel-head">
          <div style={{ minWidth: 0 }}>
            {title && (
              <Title order={2} className="wrap">
                {title}
              </Title>
            )}
            {description && (
              <Text c="dimmed" size="sm">
                {description}
              </Text>
            )}
          </div>
          {actions && <Group gap="xs">{actions}</Group>}
        </header>
      )}
      <div className={flush ? undefined : 'panel-body'}>{children}</div>
    </section>
  );
}

export interface Tab {
  path: string;
  label: string;
  content: ReactNode;
}

/** Tabs that are links. The route names its last segment `:tab`, and the first tab needs none. */
export function PageTabs({ base, tabs }: { base: string; tabs: (Tab | false)[] }): ReactNode {
  const { tab } = useParams();
  const shown = tabs.filter((each) => each !== false);
  const current = shown.find(({ path }) => path === tab) ?? shown[0];
  return (
    <>
      <nav className="tabs" aria-label="Sections">
        {shown.map(({ path, label }, index) => (
          <Link
            key={path}
            href={index === 0 ? base : `${base}/${path}`}
            aria-current={path === current?.path ? 'page' : undefined}
            ref={path === current?.path ? reveal : undefined}
            onClick={checkForm}
          >
            {label}
          </Link>
        ))}
      </nav>
      <Fragment key={current?.path}>{current?.content}</Fragment>
    </>
  );
}

/** Where tabs share a form, the browser can check only the fields of the open one. */
function checkForm(event: MouseEvent): void {
  const form = event.currentTarget.closest<HTMLFormElement>('form:has([data-changed])');
  if (form?.reportValidity() === false) event.preventDefault();
}

function reveal(link: HTMLElement | null): void {
  link?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of).map(([label, value]) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd>{value || <Blank />}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function useIdParam(): string {
  return useParams().id ?? '';
}
