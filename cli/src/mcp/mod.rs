//! `precedent mcp`: the commands as tools for coding agents, over stdio.
//!
//! Each call runs this program again with `--json`. So a tool does just what its command does, a cancelled call is
//! interrupted alone, and nothing that a job prints can reach the protocol's stream.

mod call;
mod tools;

use std::time::Duration;

use camino::Utf8PathBuf;
use precedent_engine::{Error, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tools::TOOLS;

use crate::exit::Exit;

const INSTRUCTIONS: &str = "Precedent writes and judges unit tests for TypeScript, JavaScript and Python. To learn how \
    this team tests code like yours, call search-patterns. To have tests written, call generate-tests. Put any test that \
    you write yourself through check. Paths are relative to the server's folder, and must lie inside it.";

const LAST_WORDS: Duration = Duration::from_millis(100);

struct Server {
    /// With links resolved.
    folder: Utf8PathBuf,
}

/// Serves until the client closes its input.
pub fn serve(folder: Utf8PathBuf) -> Result<Exit> {
    let folder =
        folder.canonicalize_utf8().ok().filter(|real| real.is_dir()).ok_or_else(|| {
            Error::Input(format!("{folder} is not a folder; name the workspace that the agent works in"))
        })?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let unheard =
            |error| Error::Input(format!("no MCP client spoke on stdin ({error}); have one start this command"));
        let service = Server { folder }.serve(rmcp::transport::stdio()).await.map_err(unheard)?;
        service.waiting().await.map_err(|error| Error::Environment(error.to_string()))
    });
    // A read of stdin may never end.
    runtime.shutdown_timeout(LAST_WORDS);
    served.map(|_| Exit::Done)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("precedent", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(tools::Tool::declaration).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = || ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None);
        let tool = TOOLS.iter().find(|tool| tool.name == request.name).ok_or_else(unknown)?;
        let result = match tool.command_line(&self.folder, &request.arguments.unwrap_or_default()) {
            Ok(arguments) => call::run(&self.folder, &arguments, &context).await.map_err(|error| error.to_string()),
            Err(refusal) => Err(refusal),
        };
        Ok(result
            .map_or_else(|reason| CallToolResult::error(vec![ContentBlock::text(reason)]), |ran| ran.result(tool))
            .into())
    }
}
