import {
  BellPlus,
  Box,
  Boxes,
  Building2,
  Cpu,
  Eye,
  Files,
  Gauge,
  GitBranch,
  House,
  Images,
  KeyRound,
  LayoutDashboard,
  ListOrdered,
  type LucideIcon,
  MailWarning,
  Megaphone,
  Network,
  Package,
  ScrollText,
  Settings,
  ShieldCheck,
  Sigma,
  Siren,
  SlidersHorizontal,
  Users,
} from 'lucide-react';
import type { ComponentType } from 'react';
import type { Authority } from '../api/entities.js';
import { deferred } from '../ui/deferred.js';
import { Loading } from '../ui/states.js';

export interface PageEntry {
  /** A pattern. Its first segment is the link in the menu. */
  readonly path: string;
  readonly open: readonly Authority[];
  readonly component: ComponentType;
  readonly menu?:
    { readonly section: string; readonly label: string; readonly icon: LucideIcon } | undefined;
}

const SYSTEM = ['SYS_ADMIN'] as const;
const TENANT = ['TENANT_ADMIN'] as const;
const MEMBERS = [...TENANT, 'CUSTOMER_USER'] as const;
const EVERYONE = [...SYSTEM, ...MEMBERS] as const;

const WHILE_LOADING = (
  <div className="page">
    <Loading />
  </div>
);

type Load = () => Promise<{ default: ComponentType }>;

// These stand in one section of a tenant's menu, and in another of the system's.
const notifications: Load = () => import('../notifications/notifications-page.js');
const deadLetters: Load = () => import('../dead-letters/dead-letters-page.js');

function page(
  path: string,
  open: readonly Authority[],
  load: Load,
  menu?: [section: string, label: string, icon: LucideIcon],
): PageEntry {
  return {
    path,
    open,
    component: deferred(load, WHILE_LOADING),
    menu: menu && { section: menu[0], label: menu[1], icon: menu[2] },
  };
}

export const DashboardPage = deferred(() => import('../dashboards/dashboard-page.js'));

/** Every page behind the login, in the order of the menu. Each is loaded when it is first opened. */
// prettier-ignore
export const PAGES: readonly PageEntry[] = [
  page('/', MEMBERS, () => import('../home/start-page.js'), ['', 'Home', House]),
  page('/dashboards', MEMBERS, () => import('../dashboards/dashboards-page.js'), ['', 'Dashboards', LayoutDashboard]),
  page('/dashboards/:id', MEMBERS, () => import('../dashboards/dashboard-page.js')),
  page('/alarms', MEMBERS, () => import('../alarms/alarms-page.js'), ['', 'Alarms', Siren]),
  page('/alarms/:id', MEMBERS, () => import('../alarms/alarm-link-page.js')),

  page('/devices', MEMBERS, () => import('../devices/devices-page.js'), ['Fleet', 'Devices', Cpu]),
  page('/devices/import', TENANT, () => import('../import/import-page.js')),
  page('/devices/:id/:tab?', MEMBERS, () => import('../devices/device-page.js')),
  page('/assets', MEMBERS, () => import('../assets/assets-page.js'), ['Fleet', 'Assets', Box]),
  page('/assets/import', TENANT, () => import('../import/import-page.js')),
  page('/assets/:id/:tab?', MEMBERS, () => import('../assets/asset-page.js')),
  page('/entity-views', MEMBERS, () => import('../entity-views/views-page.js'), ['Fleet', 'Entity views', Eye]),
  page('/entity-views/:id/:tab?', MEMBERS, () => import('../entity-views/view-page.js')),
  page('/device-profiles', TENANT, () => import('../device-profiles/profiles-page.js'), ['Fleet', 'Device profiles', SlidersHorizontal]),
  page('/device-profiles/:id/:tab?', TENANT, () => import('../device-profiles/profile-page.js')),
  page('/asset-profiles', TENANT, () => import('../asset-profiles/profiles-page.js'), ['Fleet', 'Asset profiles', Boxes]),
  page('/asset-profiles/:id/:tab?', TENANT, () => import('../asset-profiles/profile-page.js')),
  page('/ota-packages', TENANT, () => import('../ota/packages-page.js'), ['Fleet', 'OTA packages', Package]),

  page('/alarm-rules', TENANT, () => import('../calculated-fields/fields-page.js'), ['Rules', 'Alarm rules', BellPlus]),
  page('/alarm-rules/new', TENANT, () => import('../calculated-fields/new-field-page.js')),
  page('/alarm-rules/:id/:tab?', TENANT, () => import('../calculated-fields/field-page.js')),
  page('/calculated-fields', TENANT, () => import('../calculated-fields/fields-page.js'), ['Rules', 'Calculated fields', Sigma]),
  page('/calculated-fields/new', TENANT, () => import('../calculated-fields/new-field-page.js')),
  page('/calculated-fields/:id/:tab?', TENANT, () => import('../calculated-fields/field-page.js')),
  page('/rule-chains', TENANT, () => import('../rule-chains/chains-page.js'), ['Rules', 'Rule chains', GitBranch]),
  page('/rule-chains/:id', TENANT, () => import('../rule-chains/editor-page.js')),
  page('/notifications/:tab?', TENANT, notifications, ['Rules', 'Notifications', Megaphone]),
  page('/dead-letters', TENANT, deadLetters, ['Rules', 'Dead letters', MailWarning]),

  page('/customers', TENANT, () => import('../customers/customers-page.js'), ['Access', 'Customers', Building2]),
  page('/customers/:id/:tab?', TENANT, () => import('../customers/customer-page.js')),
  page('/users', TENANT, () => import('../users/users-page.js'), ['Access', 'Users', Users]),

  page('/tenants', SYSTEM, () => import('../tenants/tenants-page.js'), ['', 'Tenants', Building2]),
  page('/tenants/:id', SYSTEM, () => import('../tenants/tenant-page.js')),
  page('/tenant-profiles', SYSTEM, () => import('../tenants/profiles-page.js'), ['', 'Tenant profiles', Gauge]),
  page('/tenant-profiles/:id/:tab?', SYSTEM, () => import('../tenants/profile-page.js')),
  page('/cluster', SYSTEM, () => import('../system/cluster-page.js'), ['System', 'Cluster', Network]),
  page('/queues', SYSTEM, () => import('../system/queues-page.js'), ['System', 'Queues', ListOrdered]),
  page('/notifications/:tab?', SYSTEM, notifications, ['System', 'Notifications', Megaphone]),
  page('/dead-letters', SYSTEM, deadLetters, ['System', 'Dead letters', MailWarning]),
  page('/settings/:tab?', SYSTEM, () => import('../system/settings-page.js'), ['System', 'Settings', Settings]),

  page('/security/:tab?', SYSTEM, () => import('../security/security-page.js'), ['Access', 'Security', ShieldCheck]),
  page('/sign-on/:tab?', [...SYSTEM, ...TENANT], () => import('../sign-on/sign-on-page.js'), ['Access', 'Single sign-on', KeyRound]),
  page('/sign-on/providers/:id', [...SYSTEM, ...TENANT], () => import('../sign-on/provider-page.js')),
  page('/audit-log', [...SYSTEM, ...TENANT], () => import('../audit/audit-page.js'), ['Access', 'Audit log', ScrollText]),
  page('/images', [...SYSTEM, ...TENANT], () => import('../images/gallery-page.js'), ['Library', 'Images', Images]),
  page('/resources', [...SYSTEM, ...TENANT], () => import('../resources/resources-page.js'), ['Library', 'Resources', Files]),
  page('/inbox', EVERYONE, () => import('../inbox/inbox-page.js')),
  page('/notifications/digests/:id', EVERYONE, () => import('../inbox/digest-page.js')),
  page('/account/:tab?', EVERYONE, () => import('../users/account-page.js')),
];
