import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Body } from '../api/operations.js';
import { DescriptionField, NameFields } from '../entities/owned.js';
import { EntityDialog } from '../entities/entity-dialog.js';
import { EntityField, Row, SwitchField } from '../forms/index.js';
import { useUser } from '../shell/user.js';

type Draft = Body<'post', '/api/device'>;

/** Adds a device, and leads on to connecting it, or edits one that has an id. */
export function DeviceDialog({ device = {} }: { device?: Draft }): ReactNode {
  const { isTenantAdmin } = useUser();
  const isNew = !device.id;
  // `type` is the name of the profile that it had.
  const save = (draft: Draft): Promise<{ id: { id: string } }> =>
    api.post('/api/device', {}, { ...draft, type: null });
  return (
    <EntityDialog
      noun="device"
      initial={device}
      save={save}
      pageOf={(id) => `/devices/${id}/connect`}
    >
      {(form) => (
        <>
          <NameFields name={form.at('name')} label={form.at('label')} />
          <Row>
            <EntityField
              label="Profile"
              type="DEVICE_PROFILE"
              placeholder="The default profile"
              required={!isNew}
              of={form.at('deviceProfileId')}
            />
            {isNew && isTenantAdmin && (
              <EntityField
                label="Customer"
                type="CUSTOMER"
                placeholder="None"
                of={form.at('customerId')}
              />
            )}
          </Row>
          <DescriptionField of={form} />
          <SwitchField
            label="Gateway"
            description="It connects on behalf of other devices."
            disabled={!isTenantAdmin}
            of={form.at('additionalInfo').at('gateway').as<boolean>()}
          />
        </>
      )}
    </EntityDialog>
  );
}
