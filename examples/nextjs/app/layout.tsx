import type { ReactNode } from "react";

export const metadata = { title: "Shop" };

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" style={{ colorScheme: "light dark", fontFamily: "system-ui, sans-serif" }}>
      <body style={{ maxWidth: "42rem", margin: "auto", padding: "1rem" }}>{children}</body>
    </html>
  );
}
