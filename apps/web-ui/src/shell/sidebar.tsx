import { Avatar, Menu, UnstyledButton, useMantineColorScheme } from '@mantine/core';
import {
  BookOpen,
  Check,
  ChevronsUpDown,
  KeyRound,
  LogOut,
  Monitor,
  Moon,
  Sun,
  UserRound,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useAlarmCount } from '../live/values.js';
import { formatNumber, personName } from '../ui/format.js';
import { Brand } from './brand.js';
import type { PageEntry } from './pages.js';
import { ACCESS, accessOf, logOut, ROLES, useUser } from './user.js';

const SCHEMES = [
  ['light', 'Light', Sun],
  ['dark', 'Dark', Moon],
  ['auto', 'As the system', Monitor],
] as const;

const firstSegment = (path: string): string => `/${path.split('/')[1] ?? ''}`;

export function Sidebar({ pages }: { pages: readonly PageEntry[] }): ReactNode {
  const [location] = useLocation();
  const { authority } = useUser();
  const alarms = useAlarmCount(authority === 'SYS_ADMIN' ? null : { statusList: ['ACTIVE'] }) ?? 0;
  const links = pages.flatMap(({ path, menu }) =>
    menu ? [{ ...menu, href: firstSegment(path) }] : [],
  );
  return (
    <div className="sidebar">
      <Link href="/" className="sidebar-brand">
        <Brand />
      </Link>
      <nav aria-label="Main">
        {[...Map.groupBy(links, ({ section }) => section)].map(([section, entries]) => (
          <div key={section}>
            {section && <div className="sidebar-section">{section}</div>}
            {entries.map(({ href, label, icon: Icon }) => (
              <Link
                key={href}
                href={href}
                className="sidebar-link"
                title={label}
                aria-current={href === firstSegment(location) ? 'page' : undefined}
              >
                <Icon size={17} />
                <span>{label}</span>
                {href === '/alarms' && alarms > 0 && (
                  <span className="sidebar-count" aria-label={`${alarms} active`}>
                    {formatNumber(alarms)}
                  </span>
                )}
              </Link>
            ))}
          </div>
        ))}
      </nav>
      <UserMenu />
    </div>
  );
}

function UserMenu(): ReactNode {
  const user = useUser();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const name = personName(user);
  return (
    <Menu position="top-start" width={216} shadow="md">
      <Menu.Target>
        <UnstyledButton className="sidebar-user" aria-label="Account menu">
          <Avatar size={30} color="brand">
            {name.charAt(0).toUpperCase()}
          </Avatar>
          <span>
            <strong>{name}</strong>
            <small>{user.readOnly ? ACCESS[accessOf(user)] : ROLES[user.authority]}</small>
          </span>
          <ChevronsUpDown size={14} />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item component={Link} href="/account" leftSection={<UserRound size={15} />}>
          Account
        </Menu.Item>
        <Menu.Item component={Link} href="/account/api-keys" leftSection={<KeyRound size={15} />}>
          API keys
        </Menu.Item>
        <Menu.Item
          component="a"
          href="/swagger-ui"
          target="_blank"
          leftSection={<BookOpen size={15} />}
        >
          API reference
        </Menu.Item>
        <Menu.Divider />
        {SCHEMES.map(([scheme, label, Icon]) => (
          <Menu.Item
            key={scheme}
            leftSection={<Icon size={15} />}
            rightSection={scheme === colorScheme && <Check size={14} />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<LogOut size={15} />} onClick={() => void logOut()}>
          Log out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
