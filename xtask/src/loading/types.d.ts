// What the recorder tries in the documents whose types are not published. The keys are those of
// the harnesses' manuals. A type here only says where to look: the binary decides what is refused.

interface ClaudeCodeManifest {
    name: string;
    $schema?: string;
    displayName?: string;
    version?: string;
    description?: string;
    author?: { name: string; email?: string; url?: string };
    homepage?: string;
    repository?: string;
    license?: string;
    keywords?: string[];
    category?: string;
    icon?: string;
    metadata?: {};
    defaultEnabled?: boolean;
    settings?: {};
    skills?: string | string[];
    commands?: string | string[] | {
        [name: string]: { source: string; description?: string; argumentHint?: string; model?: string; allowedTools?: string[] }
            | { content: string; description?: string; argumentHint?: string; model?: string; allowedTools?: string[] };
    };
    agents?: string | string[];
    workflows?: string | string[];
    outputStyles?: string | string[];
    themes?: string | string[];
    monitors?: string | Monitor[];
    experimental?: { themes?: string | string[]; monitors?: string | Monitor[] };
    mcpServers?: string | McpServers | (string | McpServers)[];
    lspServers?: string | LspServers | (string | LspServers)[];
    userConfig?: Options;
    channels?: { server: string; displayName?: string; userConfig?: Options }[];
    /** Its items name other plugins, whose absence would pass for a wrong value. */
    dependencies?: unknown;
}

interface Monitor { name: string; command: string; description: string; when?: 'always' | string }

interface McpServers {
    [name: string]: { type?: 'stdio'; command: string; args?: string[]; env?: { [name: string]: string } }
        | { type: 'http' | 'sse' | 'ws' | 'streamable-http'; url: string; headers?: { [name: string]: string } };
}

interface LspServers {
    [name: string]: {
        command: string;
        extensionToLanguage: { '.rs': string; [extension: string]: string };
        args?: string[];
        transport?: 'stdio' | 'socket';
        env?: { [name: string]: string };
        initializationOptions?: unknown;
        settings?: unknown;
        workspaceFolder?: string;
        startupTimeout?: number;
        shutdownTimeout?: number;
        restartOnCrash?: boolean;
        maxRestarts?: number;
        requestTimeout?: number;
        diagnostics?: boolean;
    };
}

interface Options {
    [name: string]: {
        type: 'string' | 'number' | 'boolean' | 'directory' | 'file';
        title: string;
        description: string;
        sensitive?: boolean;
        required?: boolean;
        default?: string | number | boolean | string[];
        multiple?: boolean;
        options?: string[];
        min?: number;
        max?: number;
    };
}

interface ClaudeCodeHooksFile { description?: string; $schema?: string; version?: number }

interface CodexHooksFile { description?: string }

interface CodexHandlers {
    handler: {
        type: 'command';
        command: string;
        commandWindows?: string;
        timeout?: number;
        async?: boolean;
        onFailure?: 'block' | 'continue';
        additionalContextLimit?: number;
        statusMessage?: string;
    } | {
        type: 'mcp_tool';
        server: string;
        tool: string;
        input?: {};
        timeout?: number;
        onFailure?: 'block' | 'continue';
        statusMessage?: string;
    } | { type: 'prompt' } | { type: 'agent' };
}

interface CodexManifest {
    name?: string;
    version?: string;
    description?: string;
    author?: {};
    keywords?: string[];
    skills?: string | string[];
    commands?: string | string[];
    mcpServers?: string | {};
    apps?: string;
    interface?: {
        displayName?: string;
        shortDescription?: string;
        longDescription?: string;
        developerName?: string;
        category?: string;
        capabilities?: string[];
        websiteURL?: string;
        defaultPrompt?: string | string[];
        brandColor?: string;
        logo?: string;
        screenshots?: string[];
    };
}

// The tables that Codex leaves out when it shows its config, since they have no default.
interface CodexTables {
    mcp_servers?: {
        [name: string]: {
            command: string;
            args?: string[];
            env?: { [name: string]: string };
            cwd?: string;
            enabled?: boolean;
            required?: boolean;
            startup_timeout_sec?: number;
            tool_timeout_sec?: number;
            enabled_tools?: string[];
        } | {
            url: string;
            bearer_token_env_var?: string;
            http_headers?: { [name: string]: string };
            enabled?: boolean;
            required?: boolean;
            startup_timeout_sec?: number;
            tool_timeout_sec?: number;
            enabled_tools?: string[];
        };
    };
}
