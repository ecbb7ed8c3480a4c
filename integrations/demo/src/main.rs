//! Shows the demo in a window, or on the canvas of `web/index.html`.

use sgl_demo::Demo;

const GRUNTS: u32 = 2500;

struct App(Demo);

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.0.ui(ui);
    }
}

fn app() -> eframe::AppCreator<'static> {
    Box::new(|creation| {
        sgl_demo::set_style(&creation.egui_ctx);
        Ok(Box::new(App(Demo::new(GRUNTS))))
    })
}

#[cfg(not(target_arch = "wasm32"))]
fn main() -> eframe::Result {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1360.0, 800.0])
        .with_min_inner_size([900.0, 500.0]);
    let options = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    eframe::run_native("sgl survivors", options, app())
}

#[cfg(target_arch = "wasm32")]
fn main() {
    use eframe::wasm_bindgen::JsCast;

    let page = eframe::web_sys::window().and_then(|it| it.document());
    let element = |id| page.as_ref()?.get_element_by_id(id);
    let canvas = element("game").and_then(|it| it.dyn_into().ok());
    let canvas = canvas.expect("the page has a canvas named `game`");
    let status = element("status").expect("the page has an element named `status`");
    wasm_bindgen_futures::spawn_local(async move {
        let runner = eframe::WebRunner::new();
        match runner.start(canvas, Default::default(), app()).await {
            Ok(()) => status.remove(),
            Err(error) => status.set_text_content(Some(&format!("Cannot start: {error:?}"))),
        }
    });
}
