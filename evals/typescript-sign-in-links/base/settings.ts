import { duration } from "./duration";

export const settings = {
  origin: process.env.ORIGIN ?? "https://app.example.com",
  requestTimeout: duration(process.env.REQUEST_TIMEOUT ?? "30s"),
  linkLifetime: duration(process.env.LINK_LIFETIME ?? "15m"),
};
