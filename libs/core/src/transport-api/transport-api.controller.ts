import {
  type ArgumentsHost,
  Catch,
  Controller,
  Injectable,
  type RpcExceptionFilter,
  UseFilters,
} from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import {
  DeviceProfileService,
  DeviceService,
  systemScope,
  tenantScope,
  TenantService,
  transportProfileOf,
} from '@thornbill/entities';
import {
  deviceByToken,
  profileById,
  tenantById,
  type TransportDevice,
  type TransportProfile,
  type TransportTenant,
} from '@thornbill/messages';
import { toError, type Uuid } from '@thornbill/model';
import { BatchLoader, type Log, Logger, throttledWarning } from '@thornbill/runtime';
import { type Observable, throwError } from 'rxjs';

const TRANSPORT_API = systemScope('transport API');
const TOKENS_PER_QUERY = 2000;

/** Nest would log each failure, and in an outage there is one for every device that connects. */
@Catch()
@Injectable()
export class LookupFailureFilter implements RpcExceptionFilter {
  private readonly warn: Log;

  constructor(logger: Logger) {
    this.warn = throttledWarning(logger);
  }

  catch(err: unknown, _host: ArgumentsHost): Observable<never> {
    this.warn({ err }, 'A look-up for a transport failed');
    return throwError(() => toError(err));
  }
}

/** What transports ask of the database. They cache the answers, so nothing is cached here. */
@Controller()
@UseFilters(LookupFailureFilter)
export class TransportApiController {
  private readonly byToken = new BatchLoader<string, TransportDevice | null>({
    maxWeight: TOKENS_PER_QUERY,
    load: async (tokens) => {
      const found = await this.devices.byTokens(TRANSPORT_API, tokens);
      return tokens.map((token) => found.get(token) ?? null);
    },
  });

  constructor(
    private readonly devices: DeviceService,
    private readonly profiles: DeviceProfileService,
    private readonly tenants: TenantService,
  ) {}

  @MessagePattern(deviceByToken.pattern)
  device(token: string): Promise<TransportDevice | null> {
    return this.byToken.load(token);
  }

  @MessagePattern(profileById.pattern)
  async profile(id: Uuid): Promise<TransportProfile | null> {
    const profile = await this.profiles.find(TRANSPORT_API, { id });
    return profile && transportProfileOf(profile);
  }

  @MessagePattern(tenantById.pattern)
  tenant(id: Uuid): Promise<TransportTenant | null> {
    return this.tenants.forTransport(tenantScope(id));
  }
}
