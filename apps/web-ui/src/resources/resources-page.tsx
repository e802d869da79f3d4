import { FileInput } from '@mantine/core';
import { Files, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Resource } from '../api/entities.js';
import { ChoiceField, FormDialog, optionsOf, TextField } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import {
  AddButton,
  CREATED,
  Empty,
  Filter,
  openDialog,
  Page,
  PagedList,
  Tag,
  Titled,
  useUrlState,
} from '../ui/index.js';
import { resourceActions } from './resource-actions.js';
import { formWith, isChangeable, isSystems } from './resources.js';

const TYPES = {
  GENERAL: 'General files',
  JS_MODULE: 'JavaScript modules',
  DASHBOARD: 'Dashboard files',
  LWM2M_MODEL: 'LwM2M models',
  JKS: 'Java key stores',
  PKCS_12: 'PKCS #12 key stores',
};
type Type = keyof typeof TYPES;

function useShownType(): [Type, (type: Type) => void] {
  const [params, change] = useUrlState();
  const shown = optionsOf(TYPES).find(({ value }) => value === params.get('type'));
  return [shown?.value ?? 'GENERAL', (type) => change({ type })];
}

export default function ResourcesPage(): ReactNode {
  const user = useUser();
  const [resourceType] = useShownType();
  const add = user.canManage && (
    <AddButton onClick={() => openDialog(<UploadDialog />)}>Add resource</AddButton>
  );
  return (
    <Page title="Resources" actions={add}>
      <PagedList<Resource>
        label="Resources"
        load={(link) => api.page('/api/resource', { ...link, resourceType })}
        filters={<Filter name="type" label="Type" options={optionsOf(TYPES)} fallback="GENERAL" />}
        empty={
          <Empty icon={Files} title="None of this type yet" action={add}>
            Files of up to 10 MiB, which your programs can download through the API.
          </Empty>
        }
        columns={[
          {
            title: 'Title',
            sort: 'title',
            cell: (resource) => (
              <Titled
                title={
                  <span className="row-lead">
                    {resource.title}{' '}
                    {user.isTenantAdmin && isSystems(resource) && <Tag>System</Tag>}
                  </span>
                }
                note={resource.fileName !== resource.title && resource.fileName}
              />
            ),
          },
          {
            title: 'Link',
            minor: true,
            cell: ({ link }) => <span className="mono wrap">{link}</span>,
          },
          CREATED,
        ]}
        actions={(resource) => resourceActions(resource, isChangeable(user, resource))}
      />
    </Page>
  );
}

interface Draft {
  file: File | null;
  title: string;
  resourceType: Type;
}

function UploadDialog(): ReactNode {
  const [resourceType, show] = useShownType();
  const save = async ({ file, ...fields }: Draft): Promise<void> => {
    if (file === null) throw new Error('Choose a file.');
    await api.post('/api/resource/upload', {}, formWith(file, fields));
    show(fields.resourceType);
  };
  const initial: Draft = { file: null, title: '', resourceType };
  return (
    <FormDialog title="Add resource" verb="Add resource" initial={initial} save={save}>
      {(form) => (
        <>
          <FileInput
            label="File"
            placeholder="Choose a file"
            withAsterisk
            leftSection={<Upload size={15} />}
            value={form.value.file}
            onChange={form.at('file').set}
          />
          <TextField label="Title" placeholder="The file’s name" of={form.at('title')} />
          <ChoiceField label="Type" choices={TYPES} of={form.at('resourceType')} />
        </>
      )}
    </FormDialog>
  );
}
