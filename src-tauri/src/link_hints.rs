//! Switches off WebKit's `<link rel="preconnect">`, `<link rel="dns-prefetch">` and WebRTC.
//!
//! No content security policy covers them, so an app could send data out in a host's name.

use tauri::WebviewWindow;

const FEATURES: [&str; 3] = ["LinkPreconnect", "LinkDNSPrefetch", "PeerConnection"];

// These calls are WebKit's own, and in none of Apple's headers. macOS has had them since 13.3.
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
pub fn switch_off(window: &WebviewWindow) -> tauri::Result<()> {
    use objc2::rc::Retained;
    use objc2::runtime::AnyObject;
    use objc2::{class, msg_send};
    use objc2_foundation::{NSArray, NSString};

    // SAFETY: Tauri gives a live `WKWebView` on the main thread, and each call has WebKit's types.
    window.with_webview(|view| unsafe {
        let configuration: Retained<AnyObject> =
            msg_send![view.inner().cast::<AnyObject>(), configuration];
        let preferences: Retained<AnyObject> = msg_send![&configuration, preferences];
        let all: Retained<NSArray> = msg_send![class!(WKPreferences), _features];
        for feature in all.to_vec() {
            let key: Retained<NSString> = msg_send![&feature, key];
            if FEATURES.contains(&key.to_string().trim_end_matches("Enabled")) {
                let () = msg_send![&preferences, _setEnabled: false, forFeature: &*feature];
            }
        }
    })
}

// The crate has no safe binding for WebKit's features.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn switch_off(window: &WebviewWindow) -> tauri::Result<()> {
    use std::ffi::CStr;

    use webkit2gtk::glib::object::ObjectType;
    use webkit2gtk::{WebViewExt, ffi};

    window.with_webview(|view| {
        let Some(settings) = view.inner().settings() else { return };
        // SAFETY: the list owns each feature and its name, and is released after their last use.
        unsafe {
            let all = ffi::webkit_settings_get_all_features();
            for index in 0..ffi::webkit_feature_list_get_length(all) {
                let feature = ffi::webkit_feature_list_get(all, index);
                let name = CStr::from_ptr(ffi::webkit_feature_get_identifier(feature));
                if FEATURES.contains(&&*name.to_string_lossy()) {
                    ffi::webkit_settings_set_feature_enabled(settings.as_ptr(), feature, 0);
                }
            }
            ffi::webkit_feature_list_unref(all);
        }
    })
}
