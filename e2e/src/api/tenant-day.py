"""A tenant's day through ThingsBoard's own REST client. Arguments: URL, the system administrator's password."""
import sys
import uuid

from tb_rest_client.rest import ApiException
from tb_rest_client.rest_client_ce import *

URL, SYSADMIN_PASSWORD = sys.argv[1:]
PAGE = {'page_size': 50, 'page': 0}
PASSWORD = 'a long password'


def parsed(value):
    """The client returns an exception in place of an object that it cannot parse, at any depth."""
    assert not isinstance(value, Exception), repr(value)
    if isinstance(value, (list, dict)):
        for member in value.values() if isinstance(value, dict) else value:
            parsed(member)
    for name in getattr(value, 'swagger_types', {}):
        parsed(getattr(value, name, None))
    return value


def one(model, value):
    assert type(parsed(value)).__name__ == model, f'{value!r} is not a {model}'
    return value


def many(model, values, count=None):
    items = getattr(parsed(values), 'data', values)
    assert len(items) == count if count is not None else len(items) > 0, f'{len(items)} of {model}'
    return [one(model, item) for item in items]


def refused(status, call):
    try:
        call()
    except ApiException as error:
        assert error.status == status, error
    else:
        raise AssertionError(f'No {status}')


def logged_in(email, password=PASSWORD):
    client = RestClientCE(base_url=URL)
    client.login(email, password)
    return client


def new_user(admin, **fields):
    draft = User(email=f'{uuid.uuid4()}@example.com', **fields)
    user = one('User', admin.save_user(draft, send_activation_mail=False))
    token = admin.get_activation_link(user.id).split('activateToken=')[1].strip("'")
    admin.activate_user(ActivateUserRequest(activate_token=token, password=PASSWORD), False)
    return user, logged_in(user.email)


def tenants(system):
    configuration = {'type': 'DEFAULT', 'maxDevices': 100}
    draft = TenantProfile(name=str(uuid.uuid4()), profile_data={'configuration': configuration})
    profile = one('TenantProfile', system.save_tenant_profile(draft))
    # Only its own: the client has no model for the queues of an isolated profile.
    many('TenantProfile', system.get_tenant_profiles(**PAGE, text_search=profile.name), 1)
    one('EntityInfo', system.get_default_tenant_profile_info())
    tenant = one('Tenant', system.save_tenant(Tenant(title='Day', tenant_profile_id=profile.id)))
    one('TenantInfo', system.get_tenant_info_by_id(tenant.id))
    many('TenantInfo', system.get_tenant_infos(**PAGE))
    one('AdminSettings', system.get_admin_settings('mail'))
    return tenant


def devices(client, customer):
    data = DeviceProfileData(
        configuration={'type': 'DEFAULT'}, transport_configuration={'type': 'DEFAULT'})
    draft = DeviceProfile(name='Boiler', type='DEFAULT', transport_type='DEFAULT', profile_data=data)
    profile = one('DeviceProfile', client.save_device_profile(draft))
    many('DeviceProfile', client.get_device_profiles(**PAGE), 2)
    many('DeviceProfileInfo', client.get_device_profile_infos(**PAGE), 2)
    device = one('Device', client.save_device(Device(name='Boiler 1', device_profile_id=profile.id)))
    credentials = one('DeviceCredentials', client.get_device_credentials_by_device_id(device.id))
    credentials.credentials_id = str(uuid.uuid4())
    one('DeviceCredentials', client.update_device_credentials(credentials))
    one('Device', client.assign_device_to_customer(customer.id, device.id))
    assert one('DeviceInfo', client.get_device_info_by_id(device.id)).customer_title == customer.title
    one('Device', client.get_tenant_device('Boiler 1'))
    many('Device', client.get_tenant_devices(**PAGE, text_search='BOIL'), 1)
    many('DeviceInfo', client.get_customer_device_infos(customer.id, **PAGE), 1)
    many('EntitySubtype', client.get_device_types(), 1)
    return device


def assets(client, customer):
    default = one('AssetProfileInfo', client.get_default_asset_profile_info())
    one('AssetProfile', client.save_asset_profile(AssetProfile(name='Site')))
    many('AssetProfile', client.get_asset_profiles(**PAGE), 2)
    asset = one('Asset', client.save_asset(Asset(name='Plant', asset_profile_id=default.id)))
    one('Asset', client.assign_asset_to_customer(customer.id, asset.id))
    one('Asset', client.get_tenant_asset('Plant'))
    many('AssetInfo', client.get_tenant_asset_infos(**PAGE), 1)
    many('Asset', client.get_customer_assets(customer.id, **PAGE), 1)
    many('EntitySubtype', client.get_asset_types(), 1)
    return asset


def relations(client, asset, device):
    client.save_relation(EntityRelation(_from=asset.id, to=device.id, type='Contains'))
    one('EntityRelation', client.get_relation(asset.id, 'Contains', device.id))
    many('EntityRelation', client.find_by_from(asset.id, 'Contains'), 1)
    assert many('EntityRelationInfo', client.find_info_by_from(asset.id), 1)[0].to_name == device.name
    parameters = {'rootId': asset.id.id, 'rootType': 'ASSET', 'direction': 'FROM'}
    many('EntityRelationInfo', client.find_info_by_query({'parameters': parameters, 'filters': []}), 1)


def telemetry(client, device):
    client.save_entity_telemetry(device.id, 'ANY', {'ts': 1000, 'values': {'heat': 71.5}})
    assert client.get_timeseries(device.id, 'heat', 0, 2000) == {'heat': [{'ts': 1000, 'value': '71.5'}]}
    client.save_device_attributes(device.id, 'SHARED_SCOPE', {'target': 70})
    assert [each['value'] for each in client.get_attributes_by_scope(device.id, 'SHARED_SCOPE')] == [70]


def alarms(client, asset, device, user):
    draft = {'originator': device.id, 'type': 'Hot', 'severity': 'MAJOR', 'propagate': True}
    alarm = one('Alarm', client.save_alarm(draft))
    many('AlarmInfo', client.get_alarms(asset.id, **PAGE), 1)
    assert client.get_highest_alarm_severity(asset.id) == 'MAJOR'
    client.assign_alarm(alarm.id, user.id.id)
    client.ack_alarm(alarm.id)
    one('AlarmComment', client.save_alarm_comment(alarm.id, {'comment': {'text': 'On my way'}}))
    many('AlarmCommentInfo', client.get_alarm_comments(alarm.id, **PAGE), 3)
    client.clear_alarm(alarm.id)
    assert one('AlarmInfo', client.get_alarm_info_by_id(alarm.id)).status == 'CLEARED_ACK'
    many('EntitySubtype', client.get_alarm_types(**PAGE), 1)


def dashboards(client, customer):
    dashboard = one('Dashboard', client.save_dashboard(Dashboard(title='Plant', configuration={'a': 1})))
    one('Dashboard', client.assign_dashboard_to_customer(customer.id, dashboard.id))
    assert one('Dashboard', client.get_dashboard_by_id(dashboard.id)).configuration == {'a': 1}
    many('DashboardInfo', client.get_customer_dashboards(customer.id, **PAGE), 1)


def rule_chains(client):
    root = many('RuleChain', client.get_rule_chains(**PAGE), 1)[0]
    one('RuleChainMetaData', client.get_rule_chain_meta_data(root.id))


def queries(client, device):
    devices = {'type': 'entityType', 'entityType': 'DEVICE'}
    assert client.count_entities_by_query({'entityFilter': devices}) == 1
    query = {
        'entityFilter': devices,
        'pageLink': {'page': 0, 'pageSize': 10},
        'latestValues': [{'type': 'TIME_SERIES', 'key': 'heat'}],
    }
    assert many('EntityData', client.find_entity_data_by_query(query), 1)[0].entity_id.id == device.id.id
    many('AlarmData', client.find_alarm_data_by_query(query), 1)


def bulk_import(client):
    columns = [{'type': 'NAME'}, {'type': 'TYPE'}]
    mapping = {'columns': columns, 'delimiter': ',', 'header': True, 'update': True}
    body = {'file': 'name,type\nPump 1,Pump\nPump 2,Pump\n', 'mapping': mapping}
    # The client's model takes the result's counts for objects, and cannot read them as numbers.
    assert client.process_devices_bulk_import(body).errors_list == []
    assert client.process_assets_bulk_import(body).errors_list == []
    many('Device', client.get_tenant_devices(**PAGE, type='Pump'), 2)
    many('Asset', client.get_tenant_assets(**PAGE, type='Pump'), 2)


def api_keys(client, user):
    draft = {'userId': user.id, 'description': 'Script', 'enabled': True}
    key = client.api_client.call_api(
        '/api/apiKey', 'POST', body=draft, response_type='object', _return_http_data_only=True,
        header_params={'Content-Type': 'application/json'}, auth_settings=['X-Authorization'])
    script = RestClientCE(base_url=URL)
    script.api_key_login(key['value'])
    assert one('User', script.get_user()).email == user.email


def day():
    system = logged_in('sysadmin@thornbill.local', SYSADMIN_PASSWORD)
    tenant = tenants(system)
    admin, client = new_user(system, authority='TENANT_ADMIN', tenant_id=tenant.id)
    customer = one('Customer', client.save_customer(Customer(title='Acme')))
    many('Customer', client.get_customers(**PAGE), 1)
    user, member = new_user(client, authority='CUSTOMER_USER', customer_id=customer.id)
    many('User', client.get_customer_users(customer.id, **PAGE), 1)
    device, asset = devices(client, customer), assets(client, customer)
    relations(client, asset, device)
    telemetry(member, device)
    alarms(member, asset, device, user)
    dashboards(client, customer)
    rule_chains(client)
    queries(client, device)
    bulk_import(client)
    api_keys(client, admin)
    one('UsageInfo', client.get_tenant_usage_info())
    many('AuditLog', client.get_audit_logs(page_size=1000, page=0))
    refused(403, lambda: member.delete_device(device.id))
    member.logout()
    refused(401, member.get_user)
    client.delete_device(device.id)
    system.delete_tenant(tenant.id)
    refused(401, client.get_user)
    print('The day is done')


day()
