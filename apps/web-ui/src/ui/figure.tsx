import { Skeleton } from '@mantine/core';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatNumber } from './format.js';

interface FigureProps {
  icon: LucideIcon;
  label: string;
  value: number | string | undefined;
  note: string;
  href?: string;
  isAlarming?: boolean;
}

export function Figure({
  icon: Icon,
  label,
  value,
  note,
  href,
  isAlarming,
}: FigureProps): ReactNode {
  const content = (
    <>
      <span>
        {label}
        <Icon size={16} />
      </span>
      {value === undefined ? (
        <Skeleton h={28} my={6} w={72} />
      ) : (
        <strong>{typeof value === 'number' ? formatNumber(value) : value}</strong>
      )}
      <small data-alarming={isAlarming || undefined}>{note}</small>
    </>
  );
  return href ? (
    <Link href={href} className="panel figure">
      {content}
    </Link>
  ) : (
    <div className="panel figure">{content}</div>
  );
}
