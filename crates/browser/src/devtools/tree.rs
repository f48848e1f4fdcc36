//! The domains `Accessibility` and `DOMSnapshot`, from which an observation is made.

use serde_json::Value;

commands! {
    "Accessibility.enable" Enable {}
    "Accessibility.disable" Disable {}
    "Accessibility.getFullAXTree" GetFullTree<'a> { frame_id: &'a str } -> AxNodes
    "Accessibility.queryAXTree" GetSubtree { backend_node_id: i64 } -> AxNodes
    "Accessibility.getPartialAXTree" GetNode { backend_node_id: i64, fetch_relatives: bool } -> AxNodes
    "Accessibility.getAXNodeAndAncestors" GetAncestors { backend_node_id: i64 } -> AxNodes
    "DOMSnapshot.captureSnapshot" CaptureSnapshot { computed_styles: Vec<&'static str>, include_paint_order: bool }
        -> Snapshot
}

received! {
    AxNodes { nodes: Vec<AxNode> }
    AxNode {
        node_id: String, parent_id: Option<String>, child_ids: Vec<String>, ignored: bool,
        role: Option<AxValue>, name: Option<AxValue>, value: Option<AxValue>, description: Option<AxValue>,
        properties: Vec<AxProperty>,
        #[serde(rename = "backendDOMNodeId")] dom_id: Option<i64>,
    }
    AxProperty { name: String, value: AxValue }
    AxValue { value: Value }

    /// Texts are indexes into `strings`.
    Snapshot { documents: Vec<Document>, strings: Vec<String> }
    Document {
        title: i64, frame_id: i64, nodes: Nodes, layout: Layout,
        scroll_offset_x: f64, scroll_offset_y: f64, content_width: f64, content_height: f64,
    }
    /// One entry a node in each list, parents before their children.
    Nodes {
        parent_index: Vec<i64>, node_name: Vec<i64>, node_value: Vec<i64>, backend_node_id: Vec<i64>,
        /// Names and values in turn.
        attributes: Vec<Vec<i64>>,
        content_document_index: Sparse, is_clickable: Sparse, input_checked: Sparse,
    }
    Sparse { index: Vec<usize>, value: Vec<usize> }
    /// `styles` and `paint_orders` hold only what was asked for.
    Layout {
        node_index: Vec<usize>, styles: Vec<Vec<i64>>, paint_orders: Vec<i64>,
        /// Left, top, width and height, in the document's coordinates.
        bounds: Vec<[f64; 4]>,
    }
}
