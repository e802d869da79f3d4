import type { ReactNode } from 'react';
import { Page } from '../ui/index.js';
import { AuditList } from './audit-list.js';

export default function AuditPage(): ReactNode {
  return (
    <Page title="Audit log">
      <AuditList />
    </Page>
  );
}
