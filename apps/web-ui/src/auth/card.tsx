import { Anchor, Button, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Brand, useBrand } from '../shell/brand.js';
import './login.css';

/** A page outside the shell. */
export function Card({
  title,
  lead,
  footer,
  children,
}: {
  title: string;
  lead?: string | undefined;
  footer?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  useDocumentTitle(`${title} · ${useBrand().name}`);
  return (
    <main className="login">
      <Brand />
      <section className="panel">
        <div>
          <Title order={1} className="wrap">
            {title}
          </Title>
          {lead && (
            <Text c="dimmed" size="sm" mt={4}>
              {lead}
            </Text>
          )}
        </div>
        {children}
      </section>
      {footer}
    </main>
  );
}

/** `onClick` is for a step that has no address of its own. */
export function BackToLogin({ onClick }: { onClick?: (() => void) | undefined }): ReactNode {
  return onClick ? (
    <Anchor component="button" size="sm" onClick={onClick}>
      Back to login
    </Anchor>
  ) : (
    <Anchor component={Link} href="/login" size="sm">
      Back to login
    </Anchor>
  );
}

export function submitButton(label: string): (isPending: boolean) => ReactNode {
  return (isPending) => (
    <Button type="submit" loading={isPending} mt={4}>
      {label}
    </Button>
  );
}

export function focusFirstInput(element: HTMLElement | null): void {
  element?.querySelector('input')?.focus();
}
