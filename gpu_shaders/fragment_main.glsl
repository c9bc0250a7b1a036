void main()
{
#ifdef SN_DETAILED
  sn_load_instance(sn_instance);
  SN_LOAD_UNIFORMS;
  MyPosition = sn_position;
  MyNormal = sn_unit(sn_normal);
  MyUV = sn_uv;
  MyVertexColor = sn_vertex_color;
#endif
#if SN_LAYERS > 0
  sn_layer_uvs[0] = sn_uv_0;
#endif
#if SN_LAYERS > 1
  sn_layer_uvs[1] = sn_uv_1;
#endif
#if SN_LAYERS > 2
  sn_layer_uvs[2] = sn_uv_2;
#endif
#if SN_LAYERS > 3
  sn_layer_uvs[3] = sn_uv_3;
#endif
  MyColor = sn_color;
  MyViewPosition = sn_view_position;
  MyViewNormal = sn_unit(MyIsFront ? sn_view_normal : -sn_view_normal);

  vec4 sn_result = SN_FRAG();
  float sn_alpha = clamp(sn_result.a, 0.0, 1.0);
#ifdef SN_MAY_CUT
  if (sn_alpha < 0.004) {
    discard;
  }
#endif
  sn_out_color = vec4(sn_result.rgb * sn_alpha, sn_alpha);
}
