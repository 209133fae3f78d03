"use client";

import dynamic from "next/dynamic";

// The chat's messages are kept in the browser, so the server has nothing to draw.
export default dynamic(() => import("./chat"), { ssr: false });
