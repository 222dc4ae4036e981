import {
  explainRefusal,
  type HubFile,
  type HubSettings,
  MAX_WAIT_SECONDS,
  resolveUrl,
} from '@benchmint/hub';
import { DownloadFailure } from './download-failure';
import type { Target } from './receive';

/** A Hub file as a plain download: the Hub's client can neither resume one nor check it. */
export function hubTarget(file: HubFile, settings: HubSettings): Target {
  return {
    url: resolveUrl(settings.endpoint, file),
    headers: settings.token === undefined ? {} : { authorization: `Bearer ${settings.token}` },
    explain(reply) {
      const { message, transient, waitSeconds } = explainRefusal(reply, file.repo, settings);
      return new DownloadFailure(
        message.replace(/\.$/, ''),
        transient && waitSeconds <= MAX_WAIT_SECONDS,
        waitSeconds,
      );
    },
  };
}
