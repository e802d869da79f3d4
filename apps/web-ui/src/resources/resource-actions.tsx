import { Download, Replace, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Resource } from '../api/entities.js';
import type { Answer } from '../api/operations.js';
import { announce, perform } from '../api/queries.js';
import { ApiError } from '../api/request.js';
import { FormDialog, TextField } from '../forms/index.js';
import { type Actions, chooseFile, confirm, editAction, humanize, saveFile } from '../ui/index.js';
import { formWith } from './resources.js';

const NAMED_USERS = 8;

/** What can be done with any resource, and so with an image. `accept` filters the files that may replace it. */
export function resourceActions(resource: Resource, isChangeable: boolean, accept = ''): Actions {
  const params = { tbResourceId: resource.id.id };
  const download = async (): Promise<void> => {
    const response = await api.raw('get', '/api/resource/{tbResourceId}/download', params);
    saveFile(resource.fileName ?? resource.title, await response.blob());
  };
  const replace = async (): Promise<void> => {
    const form = formWith(await chooseFile(accept));
    const replaced = api.put('/api/resource/{tbResourceId}/data', params, form);
    await perform(replaced, `Replaced ${resource.title}`);
  };
  return [
    { label: 'Download', icon: Download, run: () => perform(download()) },
    isChangeable && editAction(<RenameDialog resource={resource} />, 'Rename'),
    isChangeable && { label: 'Replace the file', icon: Replace, run: replace },
    isChangeable && {
      label: 'Delete',
      icon: Trash2,
      danger: true,
      run: () => askToDelete(resource),
    },
  ];
}

/** Asks a second time if it turns out to be in use, and names the `users`. */
function askToDelete(resource: Resource, users?: string): void {
  const { id, title } = resource;
  const remove = async (): Promise<void> => {
    const params = { tbResourceId: id.id, force: String(users !== undefined) };
    try {
      await api.delete('/api/resource/{tbResourceId}', params);
      announce(`Deleted ${title}`);
    } catch (error) {
      const found = error instanceof ApiError && usersIn(error);
      if (!found) throw error;
      askToDelete(resource, found);
    }
  };
  confirm({
    title: users ? `${title} is in use` : `Delete ${title}?`,
    message: `${users ? `These will lose it: ${users}.` : ''} This cannot be undone.`,
    verb: users ? 'Delete anyway' : 'Delete',
    danger: true,
    run: remove,
  });
}

function usersIn({ body }: ApiError): string {
  const { references } = body as Partial<Answer<'delete', '/api/resource/{tbResourceId}'>>;
  const users = Object.entries(references ?? {}).flatMap(([type, entities]) =>
    entities.map(({ name }) => `${humanize(type).toLowerCase()} “${name}”`),
  );
  return users.slice(0, NAMED_USERS).join(', ') + (users.length > NAMED_USERS ? ', and more' : '');
}

function RenameDialog({
  resource: { id, title, resourceType },
}: {
  resource: Resource;
}): ReactNode {
  return (
    <FormDialog
      title={`Rename ${title}`}
      initial={{ title, resourceType }}
      save={(info) => api.put('/api/resource/{tbResourceId}/info', { tbResourceId: id.id }, info)}
    >
      {(form) => (
        <TextField
          label="Title"
          description="Links to it stay as they are."
          required
          first
          of={form.at('title')}
        />
      )}
    </FormDialog>
  );
}
