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
import { GroupCommit, type Log, Logger, throttledWarning, whenDone } from '@thornbill/runtime';
import { type Observable, throwError } from 'rxjs';

const TRANSPORT_API = systemScope('transport API');
const TOKENS_PER_QUERY = 2000;

interface TokenLookup {
  readonly token: string;
  device: TransportDevice | null;
}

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
  private readonly tokenLookups = new GroupCommit<TokenLookup>({
    maxWeight: TOKENS_PER_QUERY,
    write: async (lookups) => {
      const found = await this.devices.byTokens(
        TRANSPORT_API,
        lookups.map(({ token }) => token),
      );
      for (const lookup of lookups) lookup.device = found.get(lookup.token) ?? null;
    },
  });

  constructor(
    private readonly devices: DeviceService,
    private readonly profiles: DeviceProfileService,
    private readonly tenants: TenantService,
  ) {}

  @MessagePattern(deviceByToken.pattern)
  async device(token: string): Promise<TransportDevice | null> {
    const lookup: TokenLookup = { token, device: null };
    await whenDone((done) => this.tokenLookups.add(lookup, done));
    return lookup.device;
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
