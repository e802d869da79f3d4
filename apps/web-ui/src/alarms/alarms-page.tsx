import type { ReactNode } from 'react';
import { Page } from '../ui/index.js';
import { AlarmList } from './alarm-list.js';

export default function AlarmsPage(): ReactNode {
  return (
    <Page title="Alarms">
      <AlarmList />
    </Page>
  );
}
